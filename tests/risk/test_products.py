import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hapsmith.core.errors import InputError
from hapsmith.core.genotypes import Genotypes
from hapsmith.risk.problem import Problem
from hapsmith.risk.supports import Gram


@given(
    st.integers(12, 300), st.sampled_from("CF"), st.booleans(), st.booleans(), st.integers(0, 99)
)
def test_packed_products_equal_dense_ones(people, order, missing, binary, seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(-missing, 3, (people, 9)).astype(np.int8, order=order)
    dense = np.where(counts < 0, np.ma.masked_less(counts, 0).mean(axis=0), counts)
    genotypes, covariates = Genotypes.pack(counts), rng.normal(size=(people, seed % 3))
    assert np.allclose(genotypes.decode(slice(None)), dense.T)
    effects = rng.normal(size=9)
    assert np.allclose(genotypes.scores(effects), dense @ effects, atol=1e-4)

    trait = np.arange(people) % 2.0 if binary else rng.normal(size=people)
    trait[: seed % 2] = np.nan
    problem = Problem.of(genotypes, trait, covariates, binary)
    columns, design = (problem.roots[:, None] * values for values in (dense, problem.design))
    columns -= design @ np.linalg.lstsq(design, columns)[0]
    gram = Gram.of(problem)
    assert np.allclose([gram.row(site) for site in range(9)], columns.T @ columns, atol=1e-2)
    assert np.allclose(problem.squares, (columns**2).sum(axis=0), atol=1e-2)
    assert np.allclose(problem.marginal, problem.response @ columns, atol=1e-2)


@pytest.mark.parametrize("bad", [np.int8(3), np.int8(-9), 0.5, 256, np.inf])
@pytest.mark.parametrize("order", "CF")
def test_what_is_no_call_is_refused(bad, order):
    counts = np.ones((200, 3), np.asarray(bad).dtype, order=order)
    counts[150, 2] = bad
    with pytest.raises(InputError, match="0, 1 or 2"):
        Genotypes.pack(counts)


def test_a_biobanks_sums_keep_their_precision():
    counts = np.random.default_rng(0).binomial(2, 0.95, (500_000, 3))
    found = Genotypes.pack(counts).products(np.full(500_000, np.float32(0.1)))
    assert found == pytest.approx(counts.sum(axis=0) * float(np.float32(0.1)), rel=1e-6)
