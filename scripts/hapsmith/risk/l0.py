"""The default solver: the L0 penalty averaged over supports, as a spike-and-slab posterior."""

import logging
from dataclasses import replace

import numpy as np

from hapsmith.core.arrays import Integers
from hapsmith.risk.dense import sample_dense
from hapsmith.risk.priors import draw_noise, draw_variance, relative_variances
from hapsmith.risk.problem import Problem, Solution
from hapsmith.risk.screening import MOST_MEMBERS, Screen, screen
from hapsmith.risk.supports import Gram, Support, add_all, sweep

log = logging.getLogger(__name__)

STRETCHES, DISCARDED, SWEEPS = 12, 2, 15
LEAST_INCLUSION = 0.01
SPARE_SLOTS = 60
BLOCKS, SURE = 40, 3.0
# This many discoveries, half of them within this multiple of the threshold, are the tip of more.
CROWD, BARELY = 20, 2.5


def fit_l0(problem: Problem, rng: np.random.Generator) -> Solution:
    found = screen(problem)
    if _is_polygenic(problem, found):
        log.info("the trait is polygenic: sampling the effects of all sites")
        start = np.zeros(problem.genotypes.sites)
        start[found.members] = found.effects
        return Solution(*sample_dense(problem, start, rng))
    solution = _average_supports(problem, found, rng)
    if not problem.binary or not len(found.members):
        return solution
    # Strong effects take the log odds far from where the loss was first linearised.
    for _ in range(2):
        problem = replace(problem, scores=problem.genotypes.scores(solution.effects))
        solution = _average_supports(problem, found, rng, known_noise=1.0)
    return solution


def _is_polygenic(problem: Problem, found: Screen) -> bool:
    """Whether signal is left everywhere, or the discoveries crowd at the threshold."""
    gains = found.effects**2 * problem.squares[found.members] / found.noise
    if len(gains) >= MOST_MEMBERS or (
        len(gains) >= CROWD and np.median(gains) < BARELY * 2 * np.log(len(found.statistics))
    ):
        return True
    statistics = found.statistics[problem.squares > 0]
    if len(statistics) < BLOCKS:
        return False
    means = np.array([block.mean() for block in np.array_split(statistics, BLOCKS)])
    return bool(means.mean() - 1 > SURE * means.std() / np.sqrt(BLOCKS - 1))


def _average_supports(
    problem: Problem, found: Screen, rng: np.random.Generator, known_noise: float | None = None
) -> Solution:
    """Sweep over supports, and between stretches of sweeps draw the prior and the noise anew."""
    effects, inclusion = np.zeros((2, problem.genotypes.sites))
    if not len(found.sites):
        return Solution(effects, inclusion)
    part = problem.at_sites(found.sites)
    gram, shapes = Gram.of(part), relative_variances(part)
    members: Integers = np.searchsorted(found.sites, found.members)
    drawn = found.effects
    noise, slots = known_noise or found.noise, 2 * len(members) + SPARE_SLOTS
    for stretch in range(STRETCHES):
        variance = draw_variance(part, drawn**2 / shapes[members], rng)
        support = Support.empty(part, noise / (variance * shapes), slots)
        add_all(support, gram, members)
        log_odds = np.log(rng.gamma(len(members) + 1) / len(effects))
        means, shares = sweep(support, gram, noise, log_odds, SWEEPS, rng)
        if stretch >= DISCARDED:
            effects[found.sites] += means / (STRETCHES - DISCARDED)
            inclusion[found.sites] += shares / (STRETCHES - DISCARDED)
        members, size = support.sites, support.size[0]
        drawn = support.effects[:size]
        unexplained = part.total - float(drawn @ part.marginal[members])
        noise = known_noise or draw_noise(part, unexplained, rng)
    return Solution(np.where(inclusion >= LEAST_INCLUSION, effects, 0), inclusion.clip(max=1))
