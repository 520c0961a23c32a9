"""Relatives, found from genotypes with the KING-robust estimator (Manichaikul et al. 2010)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hapsmith.arrays import Floats, Integers, Words, evenly_spaced
from hapsmith.bits import BitMatrix, chunks, count_shared, kernel, popcount, prange
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import family_codes

MAX_SITES = 20_000
SECOND_DEGREE = 0.0884
# Above this, a threshold would miss parents and siblings, whose kinship is 0.25.
HIGHEST_THRESHOLD = 0.2
NOISE_MULTIPLE = 6
NOISE_PEOPLE = 500


def dosage_planes(alleles: BitMatrix) -> BitMatrix:
    """A row for each person: the sites with an ALT allele, then those with two.

    The Hamming distance between two rows is the number of alleles by which the genotypes differ.
    """
    haplotypes = alleles.transpose().words
    first, second = haplotypes[::2], haplotypes[1::2]
    planes = np.hstack([first | second, first & second])
    return BitMatrix(planes, 64 * planes.shape[1])


def kinship_sites(alleles: BitMatrix) -> Integers:
    common = np.flatnonzero(alleles.is_common())
    return common[evenly_spaced(len(common), MAX_SITES)]


def kinships(first: BitMatrix, second: BitMatrix) -> Iterator[tuple[slice, Floats]]:
    """The matrix between two sets of `dosage_planes`, some rows at a time."""
    for rows in chunks(first.rows, second.rows):
        yield rows, _kinships(first[rows].words, second.words)


def relative_threshold(planes: BitMatrix) -> float | None:
    """The kinship that chance does not reach, or None if there are too few independent sites.

    Unrelated people of one ancestry scatter around 0, and those of different ones fall below it.
    """
    some = planes[evenly_spaced(planes.rows, NOISE_PEOPLE)].words
    pairs = _kinships(some, some)[np.triu_indices(len(some), 1)]
    if not (pairs > 0).any():
        return None
    threshold = max(SECOND_DEGREE, NOISE_MULTIPLE * float(np.median(pairs[pairs > 0])) / 0.6745)
    return threshold if threshold <= HIGHEST_THRESHOLD else None


def join_relatives(cohort: Cohort) -> "pd.Series[str] | None":
    """Family labels that also join undeclared relatives, or None if those cannot be found."""
    alleles = cohort.complete().alleles
    planes = dosage_planes(alleles[kinship_sites(alleles)])
    threshold = relative_threshold(planes)
    if threshold is None:
        return None
    families = family_codes(cohort.people).to_numpy()
    pairs = np.concatenate(
        [
            np.argwhere(block > threshold) + np.array([rows.start, 0])
            for rows, block in kinships(planes, planes)
        ]
    )
    links = coo_array((np.ones(len(pairs)), families[pairs.T]), shape=(families.max() + 1,) * 2)
    joined = connected_components(links, directed=False)[1][families]
    return cohort.people["sample"].groupby(joined).transform("first")


@kernel(parallel=True)
def _kinships(first: Words, second: Words) -> Floats:
    half = first.shape[1] // 2
    ours, theirs = _heterozygotes(first), _heterozygotes(second)
    matrix = np.empty((len(first), len(second)), np.float32)
    for i in prange(len(first)):
        for j in range(len(second)):
            squared_differences = 0
            for word in range(half):
                some = first[i, word] ^ second[j, word]
                both = first[i, half + word] ^ second[j, half + word]
                squared_differences += popcount(some ^ both) + 4 * popcount(some & both)
            matrix[i, j] = 0.5 - squared_differences / (4 * max(min(ours[i], theirs[j]), 1))
    return matrix


@kernel()
def _heterozygotes(planes: Words) -> Integers:
    half = planes.shape[1] // 2
    counts = np.empty(len(planes), np.int64)
    for person, row in enumerate(planes):
        counts[person] = count_shared(row[:half], ~row[half:])
    return counts
