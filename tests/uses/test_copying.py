import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hapsmith.core.arrays import genetic_gaps
from hapsmith.core.bits import BitMatrix
from hapsmith.uses.copying import ERROR, SWITCHES_PER_CM, impute, squared_correlations


def by_matrices(panel, target, typed, gaps, hidden):
    """The chance of a 1 at `hidden`, from two likelihoods with full transition matrices."""
    likelihoods, donors = [], panel.shape[1]
    for allele in (0, 1):
        weights = np.ones(donors)
        for site, stay in enumerate(np.exp(-SWITCHES_PER_CM * gaps)):
            weights = weights @ (stay * np.eye(donors) + (1 - stay) / donors)
            if typed[site] or site == hidden:
                seen = allele if site == hidden else target[site]
                weights = weights * np.where(panel[site] == seen, 1 - ERROR, ERROR)
        likelihoods.append(weights.sum())
    return likelihoods[1] / sum(likelihoods)


@given(st.integers(1, 30), st.sampled_from([0, 0.3, 0.7, 1]), st.integers(0, 999))
def test_both_protocols_match_the_full_hidden_markov_model(sites, typed_share, seed):
    rng = np.random.default_rng(seed)
    panel, targets = rng.integers(0, 2, (sites, 11)), rng.integers(0, 2, (sites, 2))
    typed = rng.random(sites) < typed_share
    places = np.sort(rng.integers(0, 2, sites)), rng.uniform(0.001, 0.1, sites).cumsum()
    found = impute(BitMatrix.pack(panel), BitMatrix.pack(targets), typed, *places)
    gaps = genetic_gaps(*places)
    expected = [
        [by_matrices(panel, t, typed, gaps, site) for t in targets.T] for site in range(sites)
    ]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_r_squared_counts_an_undefined_site_as_zero():
    truth = np.array([[0, 1, 1, 0], [0, 0, 0, 0], [0, 1, 1, 0]])
    probabilities = np.array([[0.1, 0.9, 0.4, 0.3], [0.1, 0.2, 0.3, 0.4], [0.2, 0.2, 0.2, 0.2]])
    expected = [np.corrcoef(truth[0], probabilities[0])[0, 1] ** 2, 0, 0]
    assert squared_correlations(BitMatrix.pack(truth), probabilities) == pytest.approx(expected)
