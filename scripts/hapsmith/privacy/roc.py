"""How well scores tell members from others, with intervals that hold in small samples."""

import numpy as np
from scipy import stats

from hapsmith.arrays import Flags, Floats, Integers

FALSE_POSITIVE_RATE = 0.01
GRID = np.linspace(0, 1, 2001)


def auc(scores: Floats, members: Flags, families: Integers) -> tuple[float, float]:
    """The area under the ROC curve, and DeLong's standard error with each family as one draw."""
    ranks = stats.rankdata(scores)
    placements = [
        (ranks[side] - stats.rankdata(scores[side])) / (~side).sum() for side in (members, ~members)
    ]
    variance = sum(
        (np.bincount(families[side], own - own.mean()) ** 2).sum() / side.sum() ** 2
        for side, own in zip((members, ~members), placements, strict=True)
    )
    return float(placements[0].mean()), float(np.sqrt(variance))


def auc_bounds(
    value: float, error: float, members: int, others: int, tail: float
) -> tuple[float, float]:
    """The bounds that each leave out `tail`.

    DeLong's error vanishes as a small sample's AUC nears 1, so each candidate AUC gets at least
    the error that Newcombe (2006) gives for it.
    """
    pooled = (members + others) / 2 - 1
    spread = 1 + pooled * ((1 - GRID) / (2 - GRID) + GRID / (1 + GRID))
    errors = np.maximum(np.sqrt(GRID * (1 - GRID) * spread / (members * others)), error)
    plausible = GRID[np.abs(GRID - value) <= stats.norm.isf(tail) * errors + GRID[1]]
    return float(plausible.min()), float(plausible.max())


def true_positive_rate(scores: Floats, members: Flags) -> tuple[float, float, float]:
    """The share of members found at 1% false positives, and its bounds.

    The threshold is uncertain too: the number of others above the true one is binomial.
    """
    ours, others = (
        scores[members],
        np.concatenate([[np.inf], np.sort(scores[~members])[::-1], [-np.inf]]),
    )
    count = int((~members).sum())
    fewest, most = stats.binom.ppf([0.05, 0.95], count, FALSE_POSITIVE_RATE).astype(int)
    passed = int(FALSE_POSITIVE_RATE * count)
    low, value, high = (int((ours > others[rank]).sum()) for rank in (fewest, passed + 1, most + 1))
    return (
        value / len(ours),
        stats.binomtest(low, len(ours)).proportion_ci(0.9).low,
        stats.binomtest(high, len(ours)).proportion_ci(0.9).high,
    )
