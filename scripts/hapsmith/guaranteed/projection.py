"""Donors' genotypes, less what the panel expects of them, along public axes.

The products are of small whole numbers, and exact in float32 in any order. So a donor's result does
not depend even in its last digit on who else is in the batch.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hapsmith.core.arrays import Alleles, Array, Flags, Floats, Integers
from hapsmith.core.kernels import kernel
from hapsmith.guaranteed.sites import Measured, Rows
from hapsmith.privacy.donors import Donors

STEPS, LARGEST_WEIGHT, MOST_SITES = 32, 127, 2048
"""2 * STEPS * LARGEST_WEIGHT * MOST_SITES is under 2²⁴."""


@dataclass(frozen=True)
class Projection:
    where: Rows
    given: bool
    """If so, a missing call adds nothing. If not, it has no ALT allele."""
    centres: Alleles
    """Sites x groups: the expected genotype, in steps."""
    weights: Alleles
    scales: Floats
    offsets: Floats
    """Groups x axes: what rounding the centres took away."""

    @classmethod
    def of(cls, measured: Measured, axes: Floats, frequencies: Floats) -> Self:
        """`axes` is sites x axes, and `frequencies` is sites x groups."""
        assert len(axes) <= MOST_SITES
        expected, axes = 2 * STEPS * frequencies * measured.seen, axes / measured.seen
        scales = np.abs(axes).max(axis=0, initial=1e-12) / LARGEST_WEIGHT
        centres, weights = np.rint(expected), np.rint(axes / scales)
        offsets = (centres - expected).T @ weights
        whole = centres.astype(np.int8), weights.astype(np.int8)
        return cls(measured.where, measured.given, *whole, scales / (2 * STEPS), offsets)

    def __call__(self, donors: Donors, groups: Integers) -> Floats:
        """Donors x axes, on the scale of allele frequencies."""
        genotypes, swapped = donors.genotypes(self.where.rows), self.where.swapped
        centred = _centred(genotypes, swapped, self.given, self.centres, groups)
        return (centred.T @ self.weights.astype(np.float32) + self.offsets[groups]) * self.scales


@kernel()
def _centred(
    genotypes: Alleles, swapped: Flags, given: bool, centres: Alleles, groups: Integers
) -> Array:
    centred = np.empty(genotypes.shape, np.float32)
    table = np.empty((centres.shape[1], 4), np.float32)
    places = (4 * groups + 1).astype(np.uint32)
    for site in range(len(genotypes)):
        for group, centre in enumerate(centres[site]):
            table[group, 0] = 0 if given else -centre
            for count in range(3):
                table[group, count + 1] = STEPS * (2 - count if swapped[site] else count) - centre
        values = table.ravel()
        for donor in range(len(places)):
            centred[site, donor] = values[np.uint32(places[donor] + genotypes[site, donor])]
    return centred
