"""The lasso (scikit-learn), ridge regression (SciPy), and clumping with a p-value threshold."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy.sparse.linalg import LinearOperator, lsqr
from scipy.stats import chi2
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path as library_lasso

from hapsmith.core.arrays import Floats, Integers
from hapsmith.risk.problem import Problem, Solution
from hapsmith.risk.supports import Gram

LASSO_PENALTIES = np.geomspace(1, 0.005, 45)
LASSO_SLACK = 1.001
HERITABILITIES = (0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9)
P_THRESHOLDS = (5e-8, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 1)
CLUMP_R2, CLUMP_BP = 0.1, 250_000


def lasso_path(problem: Problem) -> Iterator[Solution]:
    """On standardised sites. Only those that the penalty cannot hold at zero are ever unpacked."""
    scales, used = problem.inverse_lengths, np.flatnonzero(problem.included)
    pulls, response = np.abs(problem.marginal * scales), problem.response[used].astype(np.float32)
    standard = np.zeros(len(scales))
    for penalty in LASSO_PENALTIES * pulls.max():
        sites = np.flatnonzero((pulls > penalty) | (standard != 0))
        while len(sites):
            columns = problem.columns(sites)[:, used] * scales[sites, None].astype(np.float32)
            standard[sites] = _solve_lasso(columns.T, response, penalty, standard[sites])
            pulls = np.abs(problem.products(problem.residuals(standard * scales)) * scales)
            missed = np.setdiff1d(np.flatnonzero(pulls > LASSO_SLACK * penalty), sites)
            sites = np.union1d(sites, missed) if len(missed) else missed
        yield Solution(standard * scales)


def _solve_lasso(columns: Floats, response: Floats, penalty: float, start: Floats) -> Floats:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        alphas, first = [penalty / len(response)], start.astype(np.float32)
        return library_lasso(columns, response, alphas=alphas, coef_init=first)[1][:, 0]


def ridge_path(problem: Problem) -> Iterator[Solution]:
    """On standardised sites, with the penalty that is best at each of some heritabilities."""
    scales = problem.inverse_lengths
    columns = LinearOperator(
        (len(problem.trait), len(scales)),
        matvec=lambda standard: problem.adjusted(problem.genotypes.scores(standard * scales)),
        rmatvec=lambda values: scales * problem.products(values),
        dtype=float,
    )
    for heritability in HERITABILITIES:
        penalty = (
            np.count_nonzero(scales)
            / problem.degrees_of_freedom
            * (1 - heritability)
            / heritability
        )
        standard = lsqr(columns, problem.response, np.sqrt(penalty), atol=1e-4, btol=1e-4)[0]
        yield Solution(standard * scales)


def clumping_path(problem: Problem, positions: Integers) -> Iterator[Solution]:
    """Marginal effects at the clumps' index sites, for rising p-value thresholds."""
    scales = problem.inverse_lengths
    noise = problem.total / problem.degrees_of_freedom
    statistics = (problem.marginal * scales) ** 2 / noise
    effects, clumps = np.zeros(len(scales)), clump(problem, statistics, positions)
    site = next(clumps, None)
    for least in chi2.isf(P_THRESHOLDS, 1):
        while site is not None and statistics[site] > least:
            effects[site], site = problem.marginal[site] * scales[site] ** 2, next(clumps, None)
        yield Solution(effects.copy())


def clump(problem: Problem, statistics: Floats, positions: Integers) -> Iterator[int]:
    """Index sites, strongest first. Each claims the sites near it that are correlated with it."""
    free, scales = problem.squares > 0, problem.inverse_lengths
    for site in np.argsort(-statistics, kind="stable").tolist():
        if free[site]:
            yield site
            first = int(np.searchsorted(positions, positions[site] - CLUMP_BP))
            near = slice(
                first, int(np.searchsorted(positions, positions[site] + CLUMP_BP, "right"))
            )
            products = Gram.of(problem.at_sites(near)).row(site - first)
            free[near] &= (products * scales[near] * scales[site]) ** 2 <= CLUMP_R2
