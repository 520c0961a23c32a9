"""Each row's nearest neighbour by Hamming distance, among all the rows of another matrix.

Every pair is compared, on columns in random order. The differences so far are then a random draw
from all of them, whatever the LD, so a hopeless pair shows itself early. One that is in truth the
nearest is given up with a probability under 1e-9 at each look, and an exact copy never is.
"""

from typing import NamedTuple

import numpy as np

from hapsmith.core.arrays import Floats, Integers, Words
from hapsmith.core.bits import WORD, BitMatrix, chunks, popcount
from hapsmith.core.kernels import kernel, map_in_threads

LOG_ODDS = float(np.log(1e9))
STEP_WORDS, ROWS_PER_TASK, TILE = 16, 128, 256
NONE = -1


class Nearest(NamedTuple):
    rows: Integers
    """The first of the nearest, or NONE if none is within reach."""
    distances: Integers
    """One more than the reach, if none is within it."""


class NearestSearch:
    """Prepared once for the rows that are searched among."""

    def __init__(self, others: BitMatrix) -> None:
        self._order = np.random.default_rng(0).permutation(others.columns)
        self._others = self._shuffled(others)
        self._leading = np.ascontiguousarray(self._others[:, :STEP_WORDS].T)

    def find(self, rows: BitMatrix, reach: float = np.inf) -> Nearest:
        ours, limit = self._shuffled(rows), int(min(reach, len(self._order)))
        ends = np.arange(STEP_WORDS, ours.shape[1] + 1, STEP_WORDS) * WORD
        shares = np.minimum(ends / len(self._order), 1)
        found = map_in_threads(
            lambda part: _search(part, self._others, self._leading, shares, limit),
            np.split(ours, range(ROWS_PER_TASK, len(ours), ROWS_PER_TASK)),
        )
        return Nearest(*np.concatenate(found, axis=1))

    def _shuffled(self, rows: BitMatrix) -> Words:
        """Padded with zeros to whole steps."""
        steps = -(-rows.words.shape[1] // STEP_WORDS)
        words = np.zeros((rows.rows, steps * STEP_WORDS), np.uint64)
        for run in chunks(rows.rows, rows.columns // WORD):
            words[run, : rows.words.shape[1]] = rows[run].take_columns(self._order).words
        return words


def nearest(rows: BitMatrix, others: BitMatrix) -> Nearest:
    return NearestSearch(others).find(rows)


@kernel()
def _search(ours: Words, others: Words, leading: Words, shares: Floats, reach: int) -> Integers:
    """`leading` is the first step as words x rows, so that one row meets a tile of them at once."""
    found = np.full((2, len(ours)), NONE)
    found[1] = reach + 1
    limits = np.empty((len(ours), len(shares)), np.int64)
    for own in range(len(ours)):
        _set_limits(limits[own], shares, reach)
    for start in range(0, len(others), TILE):
        totals = np.empty(min(TILE, len(others) - start), np.int64)
        for own, row in enumerate(ours):
            totals[:] = 0
            for word in range(STEP_WORDS):
                theirs, mine = leading[word, start:], row[word]
                for at in range(len(totals)):
                    totals[at] += popcount(theirs[at] ^ mine)
            for at, total in enumerate(totals):
                if total <= limits[own, 0]:
                    distance = _finish(ours, own, others, start + at, int(total), limits)
                    if distance != NONE:
                        found[0, own], found[1, own] = start + at, distance
                        _set_limits(limits[own], shares, distance - 1)
    return found


@kernel()
def _set_limits(limits: Integers, shares: Floats, reach: int) -> None:
    """The most differences after each step that a pair within reach could show (Bernstein)."""
    for step, share in enumerate(shares):
        mean = max(reach, 0) * share
        excess = LOG_ODDS / 3 + np.sqrt(LOG_ODDS**2 / 9 + 2 * LOG_ODDS * mean * (1 - share))
        limits[step] = min(int(mean + excess), reach)


@kernel(inline=True)
def _finish(ours: Words, own: int, others: Words, other: int, total: int, limits: Integers) -> int:
    """The whole distance, or NONE if the pair is given up."""
    for step in range(1, limits.shape[1]):
        first = np.uint64(step * STEP_WORDS)
        for word in range(STEP_WORDS):
            at = first + np.uint64(word)
            total += popcount(ours[own, at] ^ others[other, at])
        if total > limits[own, step]:
            return NONE
    return total
