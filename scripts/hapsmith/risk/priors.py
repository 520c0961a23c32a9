"""What both samplers believe about the sizes of effects and of the noise."""

import numpy as np

from hapsmith.core.arrays import Floats
from hapsmith.risk.problem import Problem

# Halfway between equal effects for each allele (0) and equal variance for each site (-1).
FREQUENCY_EXPONENT = -0.5
# Before any is seen, an effect is thought to explain about this share of the variance.
EXPECTED_SHARE, PRIOR_EFFECTS = 0.01, 1.0


def relative_variances(problem: Problem) -> Floats:
    """Each site's prior variance, up to a common factor: rarer alleles may have larger effects."""
    spreads = np.maximum(problem.squares, 1e-12) / problem.weights.sum()
    return spreads**FREQUENCY_EXPONENT


def draw_variance(
    problem: Problem,
    scaled_squares: Floats,
    rng: np.random.Generator,
) -> float:
    """That common factor, given the effects' squares over their relative variances."""
    expected = EXPECTED_SHARE * problem.total / problem.weights.sum()
    total = PRIOR_EFFECTS * expected + scaled_squares.sum()
    return float(total / rng.chisquare(PRIOR_EFFECTS + 1 + len(scaled_squares)))


def draw_noise(problem: Problem, unexplained: float, rng: np.random.Generator) -> float:
    floor = 1e-9 * problem.total
    return float(max(unexplained, floor) / rng.chisquare(problem.degrees_of_freedom))
