"""Short names for the array types that cross module borders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Alleles = NDArray[np.int8]
Words = NDArray[np.uint64]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Array = NDArray[Any]
Selection = slice | Integers | Flags


def evenly_spaced(total: int, count: int) -> Integers:
    """`count` indices spread over `range(total)`, or all of them if there are no more."""
    return np.linspace(0, total - 1, min(count, total)).round().astype(np.int64)


def genetic_gaps(chromosomes: Integers, centimorgans: Floats) -> Floats:
    """Centimorgans from the previous site, which is infinitely far at the start of a chromosome."""
    same = np.append(False, np.diff(chromosomes) == 0)
    return np.where(same, np.diff(centimorgans, prepend=0), np.inf)


def haplotypes_of(people: Integers) -> Integers:
    """Person i owns haplotypes 2i and 2i + 1."""
    return (2 * people[:, None] + np.arange(2)).ravel()
