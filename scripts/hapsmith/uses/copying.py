"""The Li-Stephens model: a target haplotype as a mosaic of a panel's, with copying errors.

One forward-backward pass serves both protocols. Each site is predicted from the typed sites on
either side of it and never from itself: with every site typed that leaves one out at a time, and
with an array's sites typed it imputes the rest.
"""

import numpy as np

from hapsmith.core.arrays import Alleles, Flags, Floats, Integers, genetic_gaps
from hapsmith.core.bits import BitMatrix
from hapsmith.core.kernels import kernel, map_in_threads

SWITCHES_PER_CM = 5.0
ERROR = 2e-4
# Even sites at one genetic position need a way out of a haplotype that has stopped matching.
LEAST_SWITCHES = 1e-6
CERTAIN_SWITCH = 50.0
TARGETS_PER_TASK = 16

ONE = np.float32(1)


def impute(
    panel: BitMatrix,
    targets: BitMatrix,
    typed: Flags,
    chromosomes: Integers,
    centimorgans: Floats,
) -> Floats:
    """Sites x targets: the probability of a 1. Both matrices are sites x haplotypes.

    Only the `typed` rows of `targets` are read.
    """
    switches = (SWITCHES_PER_CM * genetic_gaps(chromosomes, centimorgans)).clip(
        LEAST_SWITCHES, CERTAIN_SWITCH
    )
    alleles, observed = panel.unpack(), targets[typed].transpose().unpack()
    fixed = alleles, np.flatnonzero(typed), switches.cumsum()
    parts = np.split(observed, range(TARGETS_PER_TASK, len(observed), TARGETS_PER_TASK))
    return np.concatenate(map_in_threads(lambda part: _impute(*fixed, part), parts)).T


def squared_correlations(truth: BitMatrix, probabilities: Floats) -> Floats:
    """Each site's r² between true and imputed alleles, or 0 where either does not vary."""
    scores = np.zeros(truth.rows)
    for site in range(truth.rows):
        alleles, imputed = truth[site : site + 1].unpack()[0], probabilities[site].astype(float)
        if np.ptp(alleles) and np.ptp(imputed):
            alleles, imputed = alleles - alleles.mean(), imputed - imputed.mean()
            scores[site] = (alleles @ imputed) ** 2 / ((alleles @ alleles) * (imputed @ imputed))
    return scores


@kernel()
def _impute(panel: Alleles, typed: Integers, line: Floats, targets: Alleles) -> Floats:
    """`line` is each site's place, in expected switches.

    A message is the weight of each panel haplotype at a typed site, given the target's alleles
    there and to one side. Only every `stride`-th message from the right is kept; those between
    are worked out again when the pass from the left arrives.
    """
    count, donors = len(typed), panel.shape[1]
    stride = int(np.sqrt(count)) + 1
    probabilities = np.empty((len(targets), len(panel)), np.float32)
    kept = np.empty((count // stride + 2, donors), np.float32)
    rights, lefts = np.empty((stride + 1, donors), np.float32), np.empty((2, donors), np.float32)
    # Beyond either end lies a typed site so far away that it says nothing.
    places = np.concatenate(
        (line[typed], np.array([line[-1] + CERTAIN_SWITCH, line[0] - CERTAIN_SWITCH]))
    )
    for target, alleles in enumerate(targets):
        kept[-1] = 1 / donors
        for block in range(len(kept) - 2, -1, -1):
            _fill_rights(panel, typed, places, alleles, block * stride, kept[block + 1], rights)
            kept[block] = rights[0]
        lefts[1] = 1 / donors
        for at in range(count + 1):
            row = at % stride
            if row == 0 and at > 0:
                _fill_rights(panel, typed, places, alleles, at, kept[at // stride + 1], rights)
            left = lefts[1 - at % 2]
            for site in range(
                typed[at - 1] + 1 if at else 0, typed[at] + 1 if at < count else len(panel)
            ):
                skip = at < count and site == typed[at]
                before, after = line[site] - places[at - 1], places[at + skip] - line[site]
                probabilities[target, site] = _chance(
                    panel[site], left, before, rights[row + skip], after
                )
            if at < count:
                _observe(
                    left, places[at] - places[at - 1], panel[typed[at]], alleles[at], lefts[at % 2]
                )
    return probabilities


@kernel()
def _fill_rights(
    panel: Alleles,
    typed: Integers,
    places: Floats,
    alleles: Alleles,
    first: int,
    last: Floats,
    rights: Floats,
) -> None:
    """The messages from the right at the typed sites from `first`, given the `last` of them."""
    rows = min(len(rights) - 1, len(typed) - first)
    rights[rows] = last
    for row in range(rows - 1, -1, -1):
        at = first + row
        _observe(
            rights[row + 1], places[at + 1] - places[at], panel[typed[at]], alleles[at], rights[row]
        )


@kernel(fastmath=True)
def _observe(message: Floats, distance: float, donors: Alleles, allele: int, moved: Floats) -> None:
    """Carry a message to the next typed site, and weigh it by the match there."""
    stay, arrive = _transition(distance, len(message))
    total = np.float32(0)
    for donor in range(len(message)):
        match = np.float32(1 - ERROR) if donors[donor] == allele else np.float32(ERROR)
        moved[donor] = (stay * message[donor] + arrive) * match
        total += moved[donor]
    scale = ONE / total
    for donor in range(len(moved)):
        moved[donor] *= scale


@kernel(fastmath=True)
def _chance(donors: Alleles, left: Floats, before: float, right: Floats, after: float) -> float:
    left_stay, left_arrive = _transition(before, len(left))
    right_stay, right_arrive = _transition(after, len(right))
    total = ones = np.float32(0)
    for donor in range(len(donors)):
        weight = (left_stay * left[donor] + left_arrive) * (
            right_stay * right[donor] + right_arrive
        )
        total += weight
        ones += weight * np.float32(donors[donor])
    return ERROR + (1 - 2 * ERROR) * float(ones / total)


@kernel()
def _transition(distance: float, donors: int) -> tuple[np.float32, np.float32]:
    """The probability of no switch, and of switching to any one donor."""
    return np.float32(np.exp(-distance)), np.float32(-np.expm1(-distance) / donors)
