"""The variational garrote (Kappen and Gómez 2014): a mean-field gate on each effect."""

from collections.abc import Iterator

import numpy as np

from hapsmith.core.arrays import Floats
from hapsmith.core.kernels import kernel
from hapsmith.risk.problem import Problem, Solution
from hapsmith.risk.screening import screen
from hapsmith.risk.supports import Gram, gram_row

# The prior log odds of an open gate, which the paper calls gamma.
SPARSITIES = np.array([-30, -22, -17, -14, -12, -10.5, -9, -8, -7, -6, -5, -4.0])
SWEEPS, TOLERANCE = 100, 1e-4
LEAST_GATE = 0.01


def garrote_path(problem: Problem) -> Iterator[Solution]:
    """From the forward selection, opening up step by step."""
    found = screen(problem)
    part, effects = problem.at_sites(found.sites), np.zeros(len(found.sites))
    effects[np.searchsorted(found.sites, found.members)] = found.effects
    gram, total = Gram.of(part), part.total
    for sparsity in SPARSITIES:
        gates = settle(
            gram, part.marginal, part.squares, total, part.degrees_of_freedom, sparsity, effects
        )
        whole = np.zeros((2, problem.genotypes.sites))
        whole[:, found.sites] = effects * (gates >= LEAST_GATE), gates
        yield Solution(*whole)


@kernel(fastmath=True)
def settle(
    gram: Gram,
    marginal: Floats,
    squares: Floats,
    total: float,
    people: int,
    sparsity: float,
    effects: Floats,
) -> Floats:
    """Iterate the fixed-point equations site by site. `effects` are gates times weights."""
    gates, products = np.zeros(len(effects)), marginal.copy()
    for site in range(len(effects)):
        products -= effects[site] * gram_row(gram, site)
    for _ in range(SWEEPS):
        noise, moved = max(total - (effects * marginal).sum(), 1e-9 * total) / people, 0.0
        for site in range(len(effects)):
            weight = products[site] / squares[site] + effects[site]
            gates[site] = 1 / (1 + np.exp(-sparsity - weight**2 * squares[site] / (2 * noise)))
            step, row = gates[site] * weight - effects[site], gram_row(gram, site)
            for other in range(len(row)):
                products[other] -= step * row[other]
            effects[site] += step
            moved = max(moved, step**2 * squares[site] / noise)
        if moved < TOLERANCE:
            break
    return gates
