"""Longest exact matches, in time linear in the haplotypes (Durbin's positional BWT, 2014)."""

import numpy as np

from hapsmith.core.arrays import Integers, Words
from hapsmith.core.bits import WORD
from hapsmith.core.kernels import kernel

PIECE_SITES, PIECES_PER_CHUNK = 32, 64


@kernel()
def longest_matches(sites: Words, others: int, targets: int) -> Integers:
    """Targets x chunks: the most whole pieces in a match with another that ends in the chunk.

    Each row of `sites` holds the others' alleles, and then the targets'.
    """
    pieces = -(-len(sites) // PIECE_SITES)
    longest = np.zeros((targets, -(-pieces // PIECES_PER_CHUNK)), np.int32)
    # Haplotypes sorted by their alleles read backwards, and where each parts from the one above.
    order = np.arange(others + targets, dtype=np.uint32)
    starts, spare = np.zeros(len(order), np.int32), np.empty((2, len(order)), np.int32)
    for piece in range(pieces):
        end = (piece + 1) * PIECE_SITES
        for site in range(end - PIECE_SITES, min(end, len(sites))):
            _sort_by(sites[site], site, order, starts, spare)
        _note_matches(order, starts, end, others, longest[:, piece // PIECES_PER_CHUNK])
    return longest


@kernel()
def _sort_by(row: Words, site: int, order: Integers, starts: Integers, spare: Integers) -> None:
    zeros = ones = np.uint64(0)
    since_zero = since_one = np.int32(site + 1)
    for at in range(len(order)):
        haplotype = np.uint64(order[at])
        one = row[haplotype // np.uint64(WORD)] >> haplotype % np.uint64(WORD) & np.uint64(1)
        since_zero, since_one = max(since_zero, starts[at]), max(since_one, starts[at])
        # Writing to both sides and advancing one needs no branch.
        order[zeros], starts[zeros] = haplotype, since_zero
        spare[0, ones], spare[1, ones] = haplotype, since_one
        zeros, ones = zeros + (one ^ np.uint64(1)), ones + one
        since_zero, since_one = (since_zero, np.int32(0)) if one else (np.int32(0), since_one)
    for at in range(ones):
        order[zeros + at], starts[zeros + at] = spare[0, at], spare[1, at]


@kernel()
def _note_matches(
    order: Integers, starts: Integers, end: int, others: int, longest: Integers
) -> None:
    """A target's longest match is with the nearest other above it or below it."""
    for downward in (True, False):
        start = end
        for step in range(len(order)):
            at = step if downward else len(order) - 1 - step
            if step:
                start = max(start, starts[at if downward else at + 1])
            if order[at] < others:
                start = 0
            else:
                target = order[at] - others
                longest[target] = max(longest[target], (end - start) // PIECE_SITES)
