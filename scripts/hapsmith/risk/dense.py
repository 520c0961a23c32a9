"""A single-site Gibbs sampler over all sites, for traits with too many effects to list.

Effects come from a spike and three normal slabs. It keeps residuals and no Gram matrix, so its
memory is that of the genotypes.
"""

import numpy as np

from hapsmith.core.arrays import Floats, Integers
from hapsmith.core.genotypes import Codes, add_site, product
from hapsmith.core.kernels import kernel
from hapsmith.risk.priors import draw_noise, draw_variance, relative_variances
from hapsmith.risk.problem import Problem

SLABS = np.array([1, 0.1, 0.01])
STARTING_COUNTS = np.array([10, 100, 300])
FEWEST_SWEEPS, MOST_SWEEPS, CALLS_SWEPT = 150, 600, 3e10
DISCARDED_SHARE = 0.25


def sample_dense(
    problem: Problem, start: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each site's mean effect, and its probability of having one."""
    genotypes, effects = problem.genotypes, start.copy()
    sweeps = int(
        np.clip(CALLS_SWEPT / (genotypes.sites * genotypes.people), FEWEST_SWEEPS, MOST_SWEEPS)
    )
    kept = range(int(DISCARDED_SHARE * sweeps), sweeps)
    shapes, weights = relative_variances(problem), genotypes.padded(problem.weights)
    usable = np.flatnonzero(problem.squares)
    fixed = genotypes.codes, genotypes.means, weights, problem.loadings, problem.squares, usable
    slabs = np.where(effects == 0, -1, 0)
    shares = np.append(STARTING_COUNTS, len(usable)) / (STARTING_COUNTS.sum() + len(usable))
    totals, residuals = np.zeros((2, len(effects))), problem.residuals(effects)
    for done in range(sweeps):
        active = slabs >= 0
        scaled = effects[active] ** 2 / (shapes[active] * SLABS[slabs[active]])
        variance = draw_variance(problem, scaled, rng)
        noise = draw_noise(problem, float(residuals @ residuals), rng)
        weighted = genotypes.padded(residuals * problem.roots)
        ridges = noise / (variance * shapes)
        means = _sweep(*fixed, ridges, noise, shares, effects, slabs, weighted, rng)
        # The sweep leaves the covariates in, and has kept track of them apart.
        residuals = problem.adjusted(weighted[: genotypes.people] / problem.weights.clip(1e-300))
        counts = np.bincount(slabs[usable] % len(shares), minlength=len(shares))
        shares = rng.dirichlet(counts + 1)
        if done in kept:
            totals += means
    return totals[0] / len(kept), (totals[1] / len(kept)).clip(max=1)


@kernel(fastmath=True)
def _sweep(
    codes: Codes,
    means: Floats,
    weights: Floats,
    loadings: Floats,
    squares: Floats,
    sites: Integers,
    ridges: Floats,
    noise: float,
    shares: Floats,
    effects: Floats,
    slabs: Integers,
    residuals: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Draw each effect in turn. Returns its conditional mean and probability of not being 0.

    `residuals` are times the weights, and `shares` are of the slabs and then the spike.
    """
    expected, along_basis = np.zeros((2, len(codes))), np.zeros(loadings.shape[1])
    odds, lengths = np.empty(len(shares)), np.empty(len(SLABS))
    for site in sites:
        pull = product(codes[site], means[site], residuals) + squares[site] * effects[site]
        for axis in range(len(along_basis)):
            pull -= loadings[site, axis] * along_basis[axis]
        for slab in range(len(SLABS)):
            lengths[slab] = squares[site] + ridges[site] / SLABS[slab]
        top = pull**2 / (2 * noise * lengths[0])
        total = odds[-1] = shares[-1] * np.exp(-top)
        for slab in range(len(SLABS)):
            fit = np.exp(pull**2 / (2 * noise * lengths[slab]) - top)
            odds[slab] = shares[slab] * fit * np.sqrt(ridges[site] / SLABS[slab] / lengths[slab])
            total += odds[slab]
        left, effect, slabs[site] = rng.random() * total, 0.0, -1
        for slab in range(len(SLABS)):
            expected[0, site] += odds[slab] / total * pull / lengths[slab]
            if 0 <= left < odds[slab]:
                spread = np.sqrt(noise / lengths[slab])
                effect, slabs[site] = pull / lengths[slab] + spread * rng.standard_normal(), slab
            left -= odds[slab]
        expected[1, site] = 1 - odds[-1] / total
        if effect != effects[site]:
            add_site(codes[site], means[site], weights, effects[site] - effect, residuals)
            for axis in range(len(along_basis)):
                along_basis[axis] += (effects[site] - effect) * loadings[site, axis]
            effects[site] = effect
    return expected
