"""Least squares and logistic regression on a few columns."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from hapsmith.core.arrays import Floats

NEWTON_STEPS, LONGEST_STEP, TOLERANCE = 30, 5.0, 1e-7
LEAST_WEIGHT = 1e-4


class LogisticFit(NamedTuple):
    coefficients: Floats
    errors: Floats
    converged: bool


def logistic(
    design: Floats,
    cases: Floats,
    offset: Floats | float = 0.0,
    start: Floats | None = None,
    firth: bool = False,
) -> LogisticFit:
    """By Newton's method. Firth's penalty keeps the estimate finite where groups separate."""
    coefficients = np.zeros(design.shape[1]) if start is None else start.copy()
    for _ in range(NEWTON_STEPS):
        probabilities = expit(offset + design @ coefficients)
        weighted = design * (probabilities * (1 - probabilities))[:, None]
        covariance = np.linalg.pinv(design.T @ weighted, hermitian=True)
        residuals = cases - probabilities
        if firth:
            residuals += ((weighted @ covariance) * design).sum(axis=1) * (0.5 - probabilities)
        step = covariance @ (residuals @ design)
        length = np.abs(design @ step).max()
        coefficients += step / max(1, length / LONGEST_STEP)
        if length < np.sqrt(TOLERANCE):
            break
    return LogisticFit(coefficients, np.sqrt(covariance.diagonal()), length < np.sqrt(TOLERANCE))


def regress(design: Floats, trait: Floats, binary: bool, offset: Floats | float = 0.0) -> Floats:
    """The coefficients, on the scale of the trait or of its log odds."""
    if binary:
        return logistic(design, trait, offset).coefficients
    return np.linalg.lstsq(design, trait - offset)[0]


def linearised(cases: Floats, log_odds: Floats) -> tuple[Floats, Floats]:
    """The response and weights of the least squares that matches the logistic loss here."""
    probabilities = expit(log_odds)
    weights = np.maximum(probabilities * (1 - probabilities), LEAST_WEIGHT)
    return log_odds + (cases - probabilities) / weights, weights
