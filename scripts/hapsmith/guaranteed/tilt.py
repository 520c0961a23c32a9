"""Weights for the panel's haplotypes, as near to given ones as will reach target frequencies."""

import numpy as np

from hapsmith.core.arrays import Floats
from hapsmith.core.bits import BitMatrix
from hapsmith.guaranteed.axes import leading

MOST_AXES, MOST_STEPS, HALVINGS, TOLERANCE = 80, 12, 12, 1e-4
RIDGE = 0.01
"""The squared error of frequencies that is worth twice a nat of divergence from the prior."""


def tilted(alleles: BitMatrix, priors: Floats, targets: Floats, importance: Floats) -> Floats:
    """Strata x haplotypes, as `priors` is. `targets` is sites x strata."""
    if not alleles.rows:
        return priors
    axes = leading(alleles, priors.mean(axis=0), MOST_AXES, importance)[0] * importance[
        :, None
    ].astype(np.float32)
    scores = alleles.unpack().T.astype(np.float32) @ axes
    goals = (targets.T @ axes).astype(np.float32)
    return np.array(
        [_newton(scores - goal, prior) for goal, prior in zip(goals, priors, strict=True)]
    )


def _newton(gaps: Floats, prior: Floats) -> Floats:
    """Minimises log Σ prior exp(gaps θ) + RIDGE |θ|² / 2, the dual of the tilting problem."""
    held = np.flatnonzero(prior)
    gaps, log_prior = gaps[held], np.log(prior[held])

    def evaluate(theta: Floats) -> tuple[float, Floats]:
        exponents = log_prior + gaps @ theta.astype(np.float32)
        weights = np.exp(exponents - exponents.max())
        value = exponents.max() + np.log(weights.sum()) + RIDGE * theta @ theta / 2
        return value, weights / weights.sum()

    theta = np.zeros(gaps.shape[1])
    value, weights = evaluate(theta)
    for _ in range(MOST_STEPS):
        mean = weights.astype(np.float32) @ gaps
        rooted = gaps * np.sqrt(weights, dtype=np.float32)[:, None]
        curvature = rooted.T @ rooted - np.outer(mean, mean) + RIDGE * np.eye(len(theta))
        step = np.linalg.solve(curvature, gradient := mean + RIDGE * theta)
        if gradient @ step < TOLERANCE:
            break
        for size in 0.5 ** np.arange(HALVINGS):
            if (trial := evaluate(theta - size * step))[0] < value:
                theta, (value, weights) = theta - size * step, trial
                break
    found = np.zeros(len(prior))
    found[held] = weights
    return found
