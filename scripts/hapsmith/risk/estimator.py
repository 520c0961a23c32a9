"""Risk scores as a scikit-learn estimator."""

from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from hapsmith.core.arrays import Array, Floats, Integers
from hapsmith.core.errors import DivergenceError, InputError
from hapsmith.core.genotypes import Genotypes
from hapsmith.risk import METHODS, NETWORK
from hapsmith.risk.baselines import clumping_path, lasso_path, ridge_path
from hapsmith.risk.garrote import garrote_path
from hapsmith.risk.l0 import fit_l0
from hapsmith.risk.problem import Problem, Solution
from hapsmith.risk.tuning import Path, cross_validate

FEWEST_PEOPLE, FEWEST_CASES = 5, 3
HIDDEN_UNITS = 8
ASSUMED_SPACING = 1000


class RiskScore(BaseEstimator):  # type: ignore[misc]
    """A genetic score for a quantitative trait, or for a binary one coded 0 and 1.

    Genotypes are people x sites in genome order: 0, 1 or 2 ALT alleles, and -1 or NaN for a missing
    call. Covariates are not penalised. People with a NaN in the trait or a covariate are left out.

    >>> rng = np.random.default_rng(0)
    >>> genotypes = rng.binomial(2, 0.3, (500, 2000))
    >>> trait = genotypes[:, 7] - genotypes[:, 1500] + rng.normal(size=500)
    >>> model = RiskScore().fit(genotypes, trait)
    >>> np.flatnonzero(model.inclusion_ > 0.5).tolist()
    [7, 1500]
    """

    def __init__(
        self,
        method: str = "l0",
        *,
        positions: Integers | None = None,
        device: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        """`positions`, rising base pairs, are for `clumping`; `device` is for `hard-concrete`."""
        self.method, self.positions = method, positions
        self.device, self.random_state = device, random_state

    def fit(self, X: Array | Genotypes, y: Array, covariates: Array | None = None) -> Self:  # noqa: N803
        return self.fit_problem(as_problem(_packed(X), y, covariates))

    def fit_problem(self, problem: Problem) -> Self:
        if self.method not in METHODS:
            raise InputError(f"The method {self.method!r} is not one of {', '.join(METHODS)}.")
        solution = self._solve(problem, np.random.default_rng(self.random_state))
        if not np.isfinite(solution.effects).all():
            raise DivergenceError(
                f"The method {self.method} diverged. Try another in risk.methods."
            )
        coefficients = problem.covariate_effects(solution.scores(problem.genotypes))
        self.solution_, self.binary_ = solution, problem.binary
        self.coef_, self.inclusion_ = solution.scale * solution.effects, solution.inclusion
        self.intercept_, self.covariate_coef_ = float(coefficients[0]), coefficients[1:]
        self.baseline_ = problem.covariate_effects(np.zeros(len(problem.trait)))
        self.means_, self.n_features_in_ = problem.genotypes.means, problem.genotypes.sites
        return self

    def genetic_score(self, X: Array | Genotypes) -> Floats:  # noqa: N803
        """A missing call counts as the site's mean among the people fitted to."""
        check_is_fitted(self)
        genotypes = _packed(X)
        if genotypes.sites != self.n_features_in_:
            raise InputError(
                f"The score was fitted to {self.n_features_in_:,} sites, not {genotypes.sites:,}."
            )
        return self.solution_.scores(genotypes.filled_with(self.means_))

    def decision_function(self, X: Array | Genotypes, covariates: Array | None = None) -> Floats:  # noqa: N803
        """The expected trait, or its log odds."""
        scores = self.genetic_score(X)
        given = _as_columns(covariates, len(scores))
        if given.shape[1] != len(self.covariate_coef_):
            raise InputError(f"The score was fitted with {len(self.covariate_coef_)} covariates.")
        return self.intercept_ + scores + given @ self.covariate_coef_

    def predict(self, X: Array | Genotypes, covariates: Array | None = None) -> Floats:  # noqa: N803
        """The expected trait: for a binary one, the probability of being a case."""
        expected = self.decision_function(X, covariates)
        return expit(expected) if self.binary_ else expected

    @available_if(lambda self: getattr(self, "binary_", True))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Array | Genotypes, covariates: Array | None = None) -> Floats:  # noqa: N803
        probabilities = self.predict(X, covariates)
        return np.column_stack([1 - probabilities, probabilities])

    def score(self, X: Array | Genotypes, y: Array, covariates: Array | None = None) -> float:  # noqa: N803
        """R², or the AUC of a binary trait."""
        predictions = self.predict(X, covariates)
        return float((roc_auc_score if self.binary_ else r2_score)(y, predictions))

    def _solve(self, problem: Problem, rng: np.random.Generator) -> Solution:
        if self.method == "l0":
            return fit_l0(problem, rng)
        return cross_validate(problem, self._path(problem, rng), rng, self.method == "clumping")

    def _path(self, problem: Problem, rng: np.random.Generator) -> Path:
        if self.method == "clumping":
            evenly = ASSUMED_SPACING * np.arange(problem.genotypes.sites)
            return partial(
                clumping_path, positions=evenly if self.positions is None else self.positions
            )
        if self.method in ("hard-concrete", NETWORK):
            # torch takes seconds to load.
            from hapsmith.risk.hard_concrete import hard_concrete_path

            units, seed = HIDDEN_UNITS * (self.method == NETWORK), int(rng.integers(2**62))
            return partial(hard_concrete_path, hidden_units=units, device=self.device, seed=seed)
        paths = {"garrote": garrote_path, "lasso": lasso_path, "ridge": ridge_path}
        return paths[self.method]


def as_problem(genotypes: Genotypes, trait: Any, covariates: Any = None) -> Problem:
    """A trait whose values are all 0 or 1 is binary."""
    values = np.asarray(trait, float)
    if values.shape != (genotypes.people,) or np.isinf(values).any():
        raise InputError(
            f"The trait needs a number or NaN for each of {genotypes.people:,} people."
        )
    binary = bool(np.isin(values[~np.isnan(values)], (0, 1)).all())
    problem = Problem.of(genotypes, values, _as_columns(covariates, len(values)), binary)
    known = values[problem.included]
    refuse_too_few(known, problem.design.shape[1] - 1)
    if problem.total <= 1e-20 * (known @ known):
        raise InputError("The trait does not vary once the covariates are taken out.")
    if not problem.squares.any():
        raise InputError("No site varies among the people who have the trait.")
    return problem


def refuse_too_few(known: Floats, covariates: int) -> None:
    if len(known) < FEWEST_PEOPLE + covariates:
        raise InputError(f"Only {len(known)} people have the trait and every covariate: too few.")
    if set(known) <= {0, 1} and min(known.sum(), (1 - known).sum()) < FEWEST_CASES:
        raise InputError(f"A binary trait needs {FEWEST_CASES} cases and as many controls to fit.")
    if not np.ptp(known):
        raise InputError("The trait does not vary.")


def _packed(genotypes: Array | Genotypes) -> Genotypes:
    return genotypes if isinstance(genotypes, Genotypes) else Genotypes.pack(genotypes)


def _as_columns(covariates: Any, people: int) -> Floats:
    given = np.empty((people, 0)) if covariates is None else np.asarray(covariates, float)
    if len(given) != people or np.isinf(given).any():
        raise InputError(f"The covariates need a row of numbers for each of {people:,} people.")
    return given[:, None] if given.ndim == 1 else given
