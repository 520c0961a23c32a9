"""Makeshift haplotypes, so that a cohort without phase or with missing calls can be checked."""

from dataclasses import replace

import numpy as np

from hapsmith.cohort.cohort import Cohort
from hapsmith.core.bits import BitMatrix, chunks

FIRSTS = np.uint64(0x5555_5555_5555_5555)


def with_random_phase(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """Each person's two alleles change places at half of the sites."""
    words, one = cohort.alleles.words, np.uint64(1)
    differ = (
        (words ^ (words >> one)) & FIRSTS & rng.integers(2**64, size=words.shape, dtype=np.uint64)
    )
    alleles = BitMatrix(words ^ differ ^ (differ << one), cohort.alleles.columns)
    return replace(cohort, alleles=alleles, unphased=None)


def completed(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """Missing calls are drawn at their sites' frequencies, and a lacking phase at random."""
    if cohort.missing:
        words, frequencies = cohort.alleles.words.copy(), cohort.frequencies()[:, None]
        for rows in chunks(len(words), 8 * cohort.alleles.columns):
            absent = cohort.missing[rows].unpack().repeat(2, axis=1)
            words[rows] |= BitMatrix.pack(
                absent & (rng.random(absent.shape) < frequencies[rows])
            ).words
        cohort = replace(cohort, alleles=BitMatrix(words, cohort.alleles.columns), missing=None)
    return with_random_phase(cohort, rng) if cohort.unphased else cohort
