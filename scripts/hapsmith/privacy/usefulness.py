"""One figure for what a release is worth, measured on validation people."""

import numpy as np

from hapsmith.core.arrays import Floats, Selection
from hapsmith.core.bits import BitMatrix
from hapsmith.generators.forest.model import Forest
from hapsmith.privacy.scene import Scene, per_person, weighted_sums

# Where there is hardly any structure to learn, losses are set against this share of the whole.
SMALLEST_GAIN = 0.02


def taught_by_donors(open_forest: Forest, panel: BitMatrix) -> Floats:
    """Each panel person's log-likelihood. Asked first, a long forest need not stay in memory."""
    if not panel.columns:
        return np.empty(0)
    return per_person(open_forest.first_sites(panel.rows).log_likelihood(panel))


def usefulness(scene: Scene, donors: BitMatrix, taught: Floats) -> tuple[float, float, float]:
    """The share of what the donors teach about new people that the release teaches too.

    It is the validation people's log-likelihood under a forest fitted to the release, on a scale
    from allele frequencies alone (0) to a forest fitted to the donors (1). A site that is not
    released teaches nothing. The bounds are of the 95% interval.
    """
    people = scene.panel.alleles
    frequencies = (donors.row_sums() + 0.5) / (donors.columns + 1)

    def from_frequencies(sites: Selection) -> Floats:
        own = frequencies[sites]
        return weighted_sums(people[sites], np.log(own / (1 - own))) + 2 * np.log1p(-own).sum()

    baseline = from_frequencies(slice(None))
    real = taught - baseline
    ours = per_person(scene.release_forest.log_likelihood(people[scene.released_sites]))
    losses = real - (ours - from_frequencies(scene.released_sites))
    losses /= max(real.mean(), -SMALLEST_GAIN * baseline.mean())
    value, margin = 1 - losses.mean(), 1.96 * losses.std() / np.sqrt(len(losses))
    return float(value), float(value - margin), float(value + margin)
