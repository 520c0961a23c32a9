"""Kinds of question that several parts of the generator put to the curator."""

from collections.abc import Callable

import numpy as np

from hapsmith.core.arrays import Floats, Integers
from hapsmith.privacy.donors import Donors
from hapsmith.privacy.mechanism import Answer, Curator

OCTAVES = 2
"""How far from its guess a typical length is looked for."""


def share_for(curator: Curator, sd: float, least: float, most: float) -> float:
    """The share that makes a count's noise `sd`, within limits."""
    return float(np.clip((curator.sd(1) / sd) ** 2, least, most))


def count(
    curator: Curator, purpose: str, bin_of: Callable[[Donors], Integers], bins: int, share: float
) -> Answer:
    """The donors in each bin. One whose bin is negative is not counted."""
    return curator.sum(purpose, lambda donors: one_hot(bin_of(donors), bins), bins, 1, share)


def one_hot(bins: Integers, size: int) -> Floats:
    return (bins[:, None] == np.arange(size)).astype(float)


def lengths(rows: Floats) -> Floats:
    return np.sqrt(np.square(np.ascontiguousarray(rows)).sum(axis=1))


def times(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix`. BLAS's last digits for one row could depend on the number of others."""
    product = np.zeros((len(rows), matrix.shape[1]))
    for column, weights in zip(rows.T, matrix, strict=True):
        product += column[:, None] * weights
    return product


def typical_length(
    curator: Curator,
    purpose: str,
    length_of: Callable[[Donors], Floats],
    guess: float,
    donors: float,
    share: float,
) -> float:
    """The geometric mean of the donors' lengths, kept near `guess`. NaN is not counted."""

    def octaves(batch: Donors) -> Floats:
        return np.log2(np.maximum(length_of(batch) / guess, 2.0**-OCTAVES))

    answer = curator.sum(purpose, octaves, 1, OCTAVES, share)
    shrunk = answer.sums[0] * donors / (donors**2 + 4 * answer.sd**2)
    return guess * 2 ** float(np.clip(shrunk, -OCTAVES, OCTAVES))
