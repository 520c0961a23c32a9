from itertools import product

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import multivariate_normal
from sklearn.base import clone
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import cross_val_score

from hapsmith.core.errors import DivergenceError, InputError
from hapsmith.core.genotypes import Genotypes
from hapsmith.risk import METHODS, NETWORK, baselines, garrote
from hapsmith.risk.estimator import RiskScore
from hapsmith.risk.problem import Solution, as_problem
from hapsmith.risk.simulate import simulate_genotypes, simulate_trait
from hapsmith.risk.supports import Gram, Support, sweep

COUNTS = simulate_genotypes(2500, 1200, np.random.default_rng(1))
KNOWN, NEW = slice(1500), slice(1500, None)


def trait_of(causal, seed=0, **options):
    return simulate_trait(Genotypes.pack(COUNTS), causal, np.random.default_rng(seed), **options)


def error(method, trait):
    model = RiskScore(method).fit(COUNTS[KNOWN], trait.values[KNOWN])
    return np.var(model.genetic_score(COUNTS[NEW]) - trait.genetic[NEW])


def test_the_sampler_matches_enumeration():
    rng = np.random.default_rng(0)
    counts = rng.binomial(2, 0.4, (40, 6))
    counts[:32, 1] = counts[:32, 0]
    problem = as_problem(Genotypes.pack(counts), 0.7 * counts[:, 0] + rng.normal(size=40))
    columns, ridges = problem.columns(slice(None)).T.astype(float), np.arange(2.0, 8)
    supports, weights, means = np.array(list(product((0, 1), repeat=6))), [], []
    for support in supports:
        covariance = np.eye(40) + (columns * support / ridges) @ columns.T
        density = multivariate_normal.pdf(problem.response, cov=covariance)
        weights.append(density * np.exp(-1.5 * support.sum()))
        means.append(support / ridges * (np.linalg.solve(covariance, problem.response) @ columns))
    effects, shares = sweep(
        Support.empty(problem, ridges, 6), Gram.of(problem), 1.0, -1.5, 40_000, rng
    )
    assert shares == pytest.approx(np.average(supports, 0, weights), abs=0.012)
    assert effects == pytest.approx(np.average(means, 0, weights), abs=0.008)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("binary", [False, True])
def test_each_method_finds_a_planted_signal_beside_a_confounder(method, binary):
    rng = np.random.default_rng(2)
    counts, confounder = rng.binomial(2, 0.3, (900, 60)).astype(float), rng.normal(size=900)
    counts[:, 5] = np.digitize(confounder, [-0.5, 0.5])
    signal = counts[:, 20] - counts[:, 40] + confounder
    trait = rng.random(900) < expit(signal) if binary else 50 + signal + rng.normal(size=900)
    counts[rng.random(counts.shape) < 0.02], counts[:, 9] = np.nan, 2
    model = RiskScore(method, positions=10**6 * np.arange(60)).fit(counts, trait, confounder)
    raised = counts.copy()
    effects = []
    for site in (20, 40, 5, 9):
        raised[:, site] = counts[:, site] + 1 - 2 * (counts[:, site] == 2)
        change = model.genetic_score(raised) - model.genetic_score(counts)
        effects.append(np.nanmean(change / (raised - counts)[:, site]))
        raised[:, site] = counts[:, site]
    assert effects == pytest.approx([1, -1, 0, 0], abs=0.55 if method == "ridge" else 0.4)
    assert model.covariate_coef_ == pytest.approx([1], abs=0.25)
    assert model.predict(counts, confounder).mean() == pytest.approx(trait.mean(), abs=1e-3)
    assert hasattr(model, "predict_proba") == binary
    if binary:
        probabilities = model.predict_proba(counts, confounder)
        assert probabilities.mean(axis=0) == pytest.approx(
            [1 - trait.mean(), trait.mean()], abs=1e-3
        )


def test_weights_that_are_not_numbers_never_become_a_score(monkeypatch):
    monkeypatch.setattr("hapsmith.risk.estimator.fit_l0", lambda *_: Solution(np.full(5, np.nan)))
    rng = np.random.default_rng(0)
    with pytest.raises(DivergenceError):
        RiskScore().fit(rng.binomial(2, 0.3, (50, 5)), rng.normal(size=50))


def test_l0_beats_the_lasso_when_sparse_and_goes_dense_when_not():
    sparse = [trait_of(4, seed) for seed in range(4)]
    assert sum(error("l0", t) for t in sparse) < 0.6 * sum(error("lasso", t) for t in sparse)
    polygenic = trait_of(400)
    assert error("l0", polygenic) < error("lasso", polygenic)


def test_a_trait_of_noise_gets_next_to_no_score():
    trait = np.random.default_rng(3).normal(size=len(COUNTS))
    assert RiskScore().fit(COUNTS, trait).genetic_score(COUNTS).var() < 0.003


def test_the_network_learns_dominance_that_a_sum_cannot():
    rng = np.random.default_rng(4)
    counts = rng.binomial(2, 0.4, (1500, 30))
    trait = 2.0 * (counts[:, 3] > 0) + rng.normal(0, 0.5, 1500)
    network, linear = (
        RiskScore(method).fit(counts[:1000], trait[:1000]).score(counts[1000:], trait[1000:])
        for method in (NETWORK, "hard-concrete")
    )
    assert network > linear + 0.1


def test_the_paths_equal_scikit_learns_on_the_whole_matrix():
    counts, trait = COUNTS[:300, ::10], trait_of(30).values[:300]
    counts = counts[:, counts.std(axis=0) > 0]
    problem, lengths = as_problem(Genotypes.pack(counts), trait), counts.std(axis=0) * np.sqrt(300)
    standard = (counts - counts.mean(axis=0)) / lengths
    penalty = baselines.LASSO_PENALTIES[12] * np.abs(trait @ standard).max()
    for path, step, peer in (
        (baselines.lasso_path, 12, Lasso(penalty / 300, tol=1e-8)),
        (baselines.ridge_path, 4, Ridge(len(lengths) / 299)),
    ):
        ours = list(path(problem))[step].effects * lengths
        assert standard @ ours == pytest.approx(
            standard @ peer.fit(standard, trait).coef_, abs=5e-3
        )


def test_the_garrote_solves_kappen_and_gomezs_equations():
    problem = as_problem(Genotypes.pack(COUNTS[:400, :900:30]), trait_of(30).values[:400])
    columns, response, effects = problem.columns(slice(None)), problem.response, np.zeros(30)
    gates = garrote.settle(
        Gram.of(problem), problem.marginal, problem.squares, response @ response, 400, -3.0, effects
    )
    chi, b = columns @ columns.T / 400, columns @ response / 400
    weights = np.linalg.solve(chi * gates + np.diag((1 - gates) * chi.diagonal()), b)
    precision = 1 / (response.var() - (gates * weights) @ b)
    assert effects == pytest.approx(gates * weights, abs=2e-3)
    assert gates == pytest.approx(
        expit(-3 + 200 * precision * weights**2 * chi.diagonal()), abs=5e-3
    )


def test_it_works_with_scikit_learn_and_names_mistakes():
    trait = trait_of(4).values
    assert cross_val_score(clone(RiskScore()), COUNTS, trait, cv=3).mean() > 0.42
    model = RiskScore().fit(COUNTS, trait)
    assert np.array_equal(model.coef_, RiskScore().fit(COUNTS.astype(float), trait).coef_)
    for call, message in (
        (lambda: model.predict(Genotypes.pack(COUNTS[:, :5])), "1,200 sites"),
        (lambda: RiskScore().fit(np.where(COUNTS == 2, -9, COUNTS), trait), "A genotype is -9"),
        (lambda: model.predict(np.where(COUNTS == 2, 9, COUNTS)), "A genotype is 9"),
        (lambda: model.predict(COUNTS, trait), "0 covariates"),
        (lambda: model.fit(COUNTS, trait[1:]), "each of 2,500 people"),
        (lambda: model.fit(COUNTS, trait, trait), "does not vary"),
        (lambda: RiskScore("l1").fit(COUNTS, trait), "not one of"),
    ):
        with pytest.raises(InputError, match=message):
            call()


def test_swaps_among_copies_of_a_site_lose_no_precision():
    rng = np.random.default_rng(0)
    counts = rng.binomial(2, 0.3, (20_000, 8)).repeat(6, axis=1)
    counts[rng.random(counts.shape) < 2e-4] = 0
    problem = as_problem(Genotypes.pack(counts), 0.1 * counts.sum(axis=1) + rng.normal(size=20_000))
    support, gram = Support.empty(problem, np.ones(48), 48), Gram.of(problem)
    sweep(support, gram, 1.0, -1.0, 300, rng)
    rows = np.array([gram.row(site) for site in support.sites])
    exact = np.linalg.solve(
        rows[:, support.sites] + np.eye(len(rows)), problem.marginal[support.sites]
    )
    assert support.effects[: len(rows)] == pytest.approx(exact, abs=1e-6)
