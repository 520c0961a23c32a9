"""Nearest-neighbour adversarial accuracy (AATS, Yale et al. 2019) and its extension.

Hamming distances tie often. Every share here is the exact average over all orders of tied
neighbours, because giving ties to either set would mimic over- or underfitting.
"""

import numpy as np

from hapsmith.core.arrays import Floats, Integers
from hapsmith.core.bits import BitMatrix, hamming_distances
from hapsmith.core.kernels import kernel, prange

DEPTH = 4


@kernel()
def _probability_all_from(ours: Integers, theirs: Integers, depth: int) -> float:
    """The probability that the `depth` nearest are all ours, from counts at each distance."""
    probability = 1.0
    for distance in range(len(ours)):
        for drawn in range(min(depth, ours[distance] + theirs[distance])):
            probability *= max(ours[distance] - drawn, 0) / (
                ours[distance] + theirs[distance] - drawn
            )
        depth -= ours[distance] + theirs[distance]
        if depth <= 0:
            return probability
    return np.nan


@kernel()
def _count_by_distance(distances: Integers, members: Integers, skip: int, size: int) -> Integers:
    counts = np.zeros(size, np.int64)
    for member in members:
        if member != skip:
            counts[distances[member]] += 1
    return counts


@kernel(parallel=True)
def _runs(distances: Integers, own: Integers, other: Integers) -> Floats:
    """For each of `own`, the probability that its 1 to DEPTH nearest are all own, or all other."""
    probabilities = np.empty((len(own), 2, DEPTH))
    for i in prange(len(own)):
        row = distances[own[i]]
        size = row.max() + 1
        ours = _count_by_distance(row, own, own[i], size)
        theirs = _count_by_distance(row, other, -1, size)
        for depth in range(DEPTH):
            probabilities[i, 0, depth] = _probability_all_from(ours, theirs, depth + 1)
            probabilities[i, 1, depth] = _probability_all_from(theirs, ours, depth + 1)
    return probabilities


class Neighbours:
    """The distances among real (T, true) and artificial (S, synthetic) haplotypes, one per row."""

    def __init__(self, real: BitMatrix, artificial: BitMatrix) -> None:
        pooled = BitMatrix.stack([real, artificial]).words
        self._distances = hamming_distances(pooled, pooled)
        self._real_count = real.rows

    def patterns(self, real: Integers, artificial: Integers) -> dict[str, float]:
        """Shares in subsets: TSS is that of real haplotypes whose two nearest are artificial."""
        members = {"T": real, "S": artificial + self._real_count}
        shares = {}
        for own, other in ("TS", "ST"):
            runs = _runs(self._distances, members[own], members[other]).mean(axis=0)
            for depth in range(DEPTH):
                shares[own + own * (depth + 1)] = float(runs[0, depth])
                shares[own + other * (depth + 1)] = float(runs[1, depth])
        return shares

    def distance_ratio(self) -> float:
        """Real haplotypes' distance to the nearest artificial one, over that to a real one."""
        from_real = self._distances[: self._real_count]
        to_real = np.partition(from_real[:, : self._real_count], 1, axis=1)[:, 1]
        to_artificial = from_real[:, self._real_count :].min(axis=1)
        return float((to_artificial.mean() + 1) / (to_real.mean() + 1))
