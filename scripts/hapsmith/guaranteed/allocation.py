"""How a budget is best shared among axes, and the error that is then left.

An axis has a variance `cost` among donors and a `prior` variance of what is sought. Buying the
precision τ on it takes τ x cost from a total of 2n²μ². The sum of the posterior variances, each
times its `worth`, is least at τ = max(0, c √(worth / cost) − 1 / prior).
"""

import numpy as np

from hapsmith.core.arrays import Floats

PRICE = 1.15
"""What clipping adds to the cost of an axis."""


def budget(donors: float, mu: float, share: float) -> float:
    """The sum of precision x λ that a share buys. A genotype's frequency has variance λ / 2."""
    return 2 * share * (donors * mu) ** 2 / PRICE


def precisions(costs: Floats, priors: Floats, total: float, worths: Floats | float = 1) -> Floats:
    """Of any shape that the arguments broadcast to."""
    costs, priors, gains = np.broadcast_arrays(costs, priors, np.sqrt(worths / costs))
    order = np.argsort(1 / (priors * gains), axis=None)
    # The c at which the best k axes take the total. Each axis that deserves any lowers it.
    levels = (total + (costs / priors).ravel()[order].cumsum()) / (costs * gains).ravel()[
        order
    ].cumsum()
    return (levels.min() * gains - 1 / priors).clip(min=0)


def error_left(costs: Floats, priors: Floats, total: float, worths: Floats | float = 1) -> float:
    """As a share of the error without any measurement."""
    bought = precisions(costs, priors, total, worths)
    return float((worths / (bought + 1 / priors)).sum() / (worths * priors).sum())
