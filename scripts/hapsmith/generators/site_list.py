"""Which sites to generate, without the list telling who was in the cohort."""

import numpy as np

from hapsmith.arrays import Integers
from hapsmith.bits import BitMatrix

RAMP = 1.0


def draw_site_list(alleles: BitMatrix, min_count: int, rng: np.random.Generator) -> Integers:
    """No site rarer than `min_count`; above it, a chance that rises evenly to 1.

    Under a sharp floor, a listed site near it shows that its carriers were in the cohort.
    """
    counts = alleles.row_sums()
    minor = np.minimum(counts, alleles.columns - counts)
    return np.flatnonzero(minor >= min_count * (1 + RAMP * rng.random(len(minor))))
