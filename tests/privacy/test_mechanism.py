import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import integrate, stats

from hapsmith.core.bits import BitMatrix
from hapsmith.privacy import mechanism
from hapsmith.privacy.donors import NO_ROW, Donors
from hapsmith.privacy.guarantee import SLACK, Guarantee
from hapsmith.privacy.mechanism import SENSITIVITY, Curator, OverspentError
from making import cohort_of, structured_alleles
from measuring import seeded_noise


def donors_with(rows, families=""):
    cohort = cohort_of(np.zeros((1, 2 * len(rows)), np.int8))
    cohort = replace(cohort, people=cohort.people.assign(family=families))
    return Donors.of(cohort, pd.DataFrame(rows))


def own_rows(batch):
    return batch.traits.to_numpy()[batch.people]


def exact_sums(donors, norm):
    seen = []
    curator = Curator(donors, Guarantee(0.6), lambda sums, sd: seen.append(sums) or sums)
    curator.sum("test", own_rows, donors.traits.shape[1], norm, 1)
    return seen[0]


@pytest.mark.parametrize("max_auc", [0.55, 0.6, 0.8])
def test_the_three_forms_of_the_bound_agree_with_their_definitions(max_auc):
    bound = Guarantee(max_auc)
    stranger, donor = stats.norm(), stats.norm(bound.mu)
    auc = integrate.quad(lambda x: donor.pdf(x) * stranger.cdf(x), -12, 12)[0]
    assert auc == pytest.approx(max_auc, abs=1e-8)

    def delta(epsilon):
        start = epsilon / bound.mu + bound.mu / 2
        return integrate.quad(
            lambda x: donor.pdf(x) - math.exp(epsilon) * stranger.pdf(x), start, 20
        )[0]

    assert delta(bound.epsilon) < bound.delta < 1.02 * delta(bound.epsilon - 0.01)
    assert bound.true_positive_rate(0.01) == pytest.approx(donor.sf(stranger.isf(0.01)))


def test_the_slack_covers_the_selections_and_the_discrete_noise():
    m = mechanism
    selections = m.MOST_SELECTIONS * 2 * m.MOST_VALUES * stats.norm.sf(m.THRESHOLD - 1e-6)
    discreteness = 2 * m.MOST_VALUES * (Guarantee(0.999).mu / SENSITIVITY) ** 2 / 24
    assert selections + discreteness < SLACK
    # The distance of a discrete Gaussian from a rounded one, where floats can still show it.
    for sd in (3, 10, 100):
        points = np.arange(-15 * sd, 15 * sd + 1)
        discrete = np.exp(-((points / sd) ** 2) / 2)
        rounded = np.diff(stats.norm.cdf(np.append(points - 0.5, points[-1] + 0.5) / sd))
        assert np.abs(discrete / discrete.sum() - rounded).sum() / 2 < 1 / (24 * sd**2)


def test_budgets_add_in_squares_and_cannot_be_overspent():
    sds = []
    curator = Curator(
        donors_with(np.ones((5, 1))), Guarantee(0.6), lambda s, sd: sds.append(sd) or s
    )
    for share in (0.5, 0.3):
        curator.sum("test", own_rows, 1, 1, share)
    for share in (0.2001, 0, -0.1, math.nan):
        with pytest.raises(OverspentError):
            curator.sum("test", own_rows, 1, 1, share)
    curator.select("test", lambda _: ["key"], lambda batch, _: own_rows(batch), 1, curator.left)
    assert math.hypot(*(SENSITIVITY / sd for sd in sds)) == pytest.approx(Guarantee(0.6).mu)
    with pytest.raises(OverspentError):
        curator.sum("test", own_rows, 1, 1, 1e-6)


def test_the_noise_is_whole_has_its_stated_size_and_follows_no_seed():
    def answer():
        np.random.seed(1)  # noqa: NPY002
        return Curator(donors_with(np.zeros((2, 4000))), Guarantee(0.6)).sum(
            "test", own_rows, 4000, 3, 0.25
        )

    first, second = answer(), answer()
    assert first.sd == pytest.approx(3 / (0.3583 * 0.5), rel=1e-3)
    assert stats.kstest(first.sums / first.sd, "norm").pvalue > 1e-7
    assert abs(np.corrcoef(first.sums, second.sums)[0, 1]) < 0.1
    assert mechanism.discrete_gaussian(np.array([2**60 + 1]), 1e-9).tolist() == [2**60 + 1]


@given(
    arrays(float, (7, 3), elements=st.floats(width=64) | st.sampled_from([-2.0, 2.0])),
    st.lists(st.sampled_from(["", "a", "b"]), min_size=7, max_size=7),
    st.floats(1e-3, 1e3),
)
def test_no_donor_or_family_moves_a_sum_by_more_than_the_sensitivity(rows, families, norm):
    families, whole = np.array(families), exact_sums(donors_with(rows, families), norm)
    for kept in (*~np.eye(7, dtype=bool), families != "a"):
        rest = exact_sums(donors_with(rows[kept], families[kept]), norm) if kept.any() else 0
        assert sum(int(change) ** 2 for change in whole - rest) <= SENSITIVITY**2


def test_a_family_shares_one_weight_whatever_the_batches(monkeypatch):
    rows, families = np.arange(12.0)[:, None] / 20, list("abab") + [""] * 7 + ["a"]
    expected = rows[[0, 2, 11]].mean() + rows[[1, 3]].mean() + rows[4:11].sum()
    whole = exact_sums(donors_with(rows, families), 1)
    assert whole / mechanism.RADIUS == pytest.approx([expected])
    monkeypatch.setattr(mechanism, "MOST_PER_BATCH", 2)
    assert exact_sums(donors_with(rows, families), 1) == whole


def test_only_a_key_that_many_hold_is_named():
    keys = np.array([*"z" * 200, *"a" * 100, *"few" * 3, *map(str, range(1000))])
    curator = Curator(donors_with(np.zeros((len(keys), 1))), Guarantee(0.6), seeded_noise())
    found = curator.select(
        "test", lambda d: keys[d.people], lambda d, names: keys[d.people, None] == names, 1, 1
    )
    assert found.index.tolist() == ["a", "z"] and found.to_numpy() == pytest.approx(
        [100, 200], abs=10
    )


def test_a_batch_has_its_own_peoples_genotypes():
    cohort = cohort_of(structured_alleles(150, 9))
    missing, rows = np.random.default_rng(0).random((9, 150)) < 0.2, np.array([8, NO_ROW, 0])
    expected = np.where(missing, -1, cohort.genotypes().T)
    cohort = replace(cohort, missing=BitMatrix.pack(missing))
    for batch in Donors.of(cohort).batches(70):
        found = batch.genotypes(rows)
        assert (found[[0, 2]] == expected[[8, 0]][:, batch.people]).all() and (found[1] == -1).all()
