"""How well scores tell members from others, with intervals that hold in small samples."""

import numpy as np
from scipy import optimize, special, stats

from hapsmith.core.arrays import Flags, Floats, Integers

GRID = np.linspace(0, 1, 2001)


def area_under_curve(scores: Floats, positive: Flags) -> float:
    """The share of pairs in which the positive one scores higher, with ties counting half."""
    ranks = stats.rankdata(scores)[positive]
    return float((ranks.mean() - (len(ranks) + 1) / 2) / (len(scores) - len(ranks)))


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
    return area_under_curve(scores, members), float(np.sqrt(variance))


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


def rescale_auc(value: float, factor: float) -> float:
    """The AUC of normal scores whose separation is so many times as large."""
    return float(stats.norm.cdf(factor * stats.norm.ppf(value)))


def true_positive_rate(
    scores: Floats, members: Flags, false_positive_rate: float, tail: float
) -> tuple[float, float, float]:
    """The share of members found at that rate, and the bounds that each leave out `tail`.

    The threshold is uncertain too: the number of others above the true one is binomial. Each bound
    is Clopper and Pearson's, averaged over that number.
    """
    ours, others = np.sort(scores[members]), np.sort(scores[~members])[::-1]
    above = len(ours) - np.searchsorted(ours, [np.inf, *others, -np.inf], side="right")
    weights = stats.binom.pmf(np.arange(len(others) + 1), len(others), false_positive_rate)
    likely = np.flatnonzero(weights > 1e-6)
    value = above[int(false_positive_rate * len(others)) + 1] / len(ours)
    low = 1 - _upper_bound(len(ours) - above[likely], len(ours), weights[likely], tail)
    return (
        value,
        min(low, value),
        max(_upper_bound(above[likely + 1], len(ours), weights[likely], tail), value),
    )


def _upper_bound(counts: Integers, total: int, weights: Floats, tail: float) -> float:
    def excess(rate: float) -> float:
        return special.bdtr(counts, total, rate) @ weights - tail

    return 1.0 if excess(1) >= 0 else optimize.brentq(excess, 0, 1, xtol=1e-6)
