"""Every threshold of a release. docs/release.md has the rule that uses each."""

MAX_AUC = 0.60
MAX_GROUP_AUC = 0.75
"""What a group's upper bound must rule out. One above MAX_AUC is named in the report."""
MAX_TRUE_POSITIVE_RATE = 0.05
MIN_USEFULNESS = 0.5

ERROR_RATE = 0.05
"""The probability that any released bound is too low, over all attempts on a cohort."""
EXCESS_TAIL = 0.05
"""For the tests that look for a significant excess."""

SHADOWS = 10
MIN_PANEL = 100
MIN_COPY_AUC, CONTROL_TAIL = 0.9, 0.001

LADDER = (160, 100, 60)
"""The stricter rungs of a forest without a `min_count`."""
FEWEST_CARRIERS = 10
SITE_FLOOR = 20
"""For a model that draws no site list of its own."""
SMALLEST_GROUP = 30
"""The donors that a group needs to be named, or to get a bound of its own."""

EDGE_QUANTILE, FEWEST_SITES_FOR_EDGE = 0.01, 200
EDGE_WINDOW, EDGE_SHARE, EDGE_TAIL = 1.25, 0.7, 1e-6
EDGE_MARGIN = 4
"""Standard deviations between a frequency filter's edge and the rarest site released."""
