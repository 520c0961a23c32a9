"""An upper bound on each group's AUC that borrows the other groups' test people.

A population of a hundred has about twenty test people, too few to bound anything by themselves. So
normal scores are fitted with the linear mixed model

    score = covariates + group offset + member effect + one group's extra member effect + noise.

The offsets have the variance that non-members show. If it is large, each group stands alone.
"""

import numpy as np
from scipy import stats

from hapsmith.core.arrays import Array, Flags, Floats, Integers

TINY = 1e-6


def group_bounds(
    scores: Floats, members: Flags, families: Integers, groups: Array, design: Floats, tail: float
) -> dict[str, float]:
    """For each group with members. `design` has the covariates, the constant included."""
    names, codes = np.unique(groups, return_inverse=True)
    indicators = codes[:, None] == np.arange(len(names))
    normal = stats.norm.ppf(stats.rankdata(scores) / (len(scores) + 1))
    offset_variance = _offset_variance(normal[~members], indicators[~members], design[~members])
    base = np.column_stack([members, design, indicators]).astype(float)
    penalties = np.full(base.shape[1], TINY)
    penalties[-len(names) :] = 1 / max(offset_variance, TINY)
    inverse = np.linalg.inv(base.T @ base + np.diag(penalties))
    coefficients = inverse @ (base.T @ normal)
    residuals = normal - base @ coefficients
    spread = max(residuals.std(), TINY)
    # Relatives score alike, and so count for fewer people.
    design_effect = max((np.bincount(families, residuals) ** 2).sum() / len(scores) / spread**2, 1)
    bounds = {}
    for name, own in zip(names.tolist(), indicators.T, strict=True):
        if not (extra := own & members).any():
            continue
        # Add one column to the fit (Frisch-Waugh). With one group it is the member effect itself.
        overlap = base[extra].sum(axis=0)
        explained = inverse @ overlap
        information = max(extra.sum() - overlap @ explained, TINY)
        leverage = (1 - explained[0]) if extra.sum() < members.sum() else 0.0
        effect = coefficients[0] + leverage * residuals[extra].sum() / information
        error = np.sqrt((inverse[0, 0] + leverage**2 / information) * design_effect)
        # A small shift separates a group whose scores are close together.
        sides = (residuals[side] for side in (extra, own & ~members) if side.any())
        own_spread = np.sqrt(sum(len(side) * side.var() for side in sides) / max(own.sum() - 2, 1))
        shift = effect / np.clip(own_spread, TINY, spread) + stats.norm.isf(tail) * error
        bounds[name] = float(stats.norm.cdf(shift / np.sqrt(2)))
    return bounds


def _offset_variance(scores: Floats, indicators: Flags, design: Floats) -> float:
    """As a share of the noise's, by Henderson's third method. 1 if it cannot be told."""
    fits = []
    for columns in (design, np.column_stack([design, indicators])):
        solution, _, rank, _ = np.linalg.lstsq(columns, scores)
        fits.append((((scores - columns @ solution) ** 2).sum(), rank))
    (without, fewer), (within, rank) = fits
    if rank == fewer or rank >= len(scores) or within < TINY:
        return 1.0
    left = indicators - design @ np.linalg.lstsq(design, indicators.astype(float))[0]
    noise = within / (len(scores) - rank)
    return float(((without - within) / noise - (rank - fewer)) / (left**2).sum())
