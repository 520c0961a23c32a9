"""The rules on scores of known separation, in a cohort of the size of 1000 Genomes."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from hapsmith.cohort.cohort import unlabelled_people
from hapsmith.privacy.shadows import measure_shadow_attack, shadow_donors
from hapsmith.release import rules
from hapsmith.release.bundle import uncleared_groups
from hapsmith.release.evidence import Evidence
from hapsmith.release.limits import ERROR_RATE
from making import targets_of

POPULATIONS = np.arange(2002) % 26
MEMBERS = np.arange(2002) < 1502
SEEDS = range(60)


def separation(auc):
    return np.sqrt(2) * norm.ppf(auc)


def evidence_of(scores, populations=POPULATIONS, nested=True):
    labels = populations.astype(str)
    targets = (
        targets_of(MEMBERS, populations % 5, population=labels)
        if nested
        else targets_of(MEMBERS, labels)
    )
    attacks = targets.measure({"planted": targets.standardise(scores[:, None])[:, 0]})
    return Evidence({"panel": 500}, attacks, pd.DataFrame())


def share_passed(draw, **options):
    verdicts = (
        rules.judge(
            evidence_of(draw(np.random.default_rng(seed)), **options), rules.Standard(0.025), None
        )
        for seed in SEEDS
    )
    return np.mean([found.verdict == rules.PASS for found in verdicts])


@pytest.mark.parametrize(("nested", "offsets"), [(True, 0), (False, 0), (True, 0.4)])
def test_one_population_of_26_at_auc_075_is_refused(nested, offsets):
    """Populations that score high or low, donors or not, must not hide it."""
    shifts = separation(0.75) * MEMBERS * (POPULATIONS == 7)

    def draw(rng):
        return rng.normal(shifts + rng.normal(0, offsets, 26)[POPULATIONS])

    assert share_passed(draw, nested=nested) <= 0.05


def test_so_is_one_whose_scores_are_closer_together():
    spreads = np.where(POPULATIONS == 7, 0.6, 1)
    shifts = separation(0.75) * MEMBERS * (POPULATIONS == 7)
    assert share_passed(lambda rng: spreads * rng.normal(shifts)) <= 0.05


@pytest.mark.parametrize(("auc", "least", "most"), [(0.75, 0, 0.05), (0.53, 0.8, 1)])
def test_shadows_expose_a_population_that_its_low_scores_would_hide(auc, least, most):
    people = unlabelled_people([f"p{i}" for i in range(2002)])
    targets, passed = targets_of(MEMBERS, POPULATIONS % 5, population=POPULATIONS.astype(str)), []
    for seed in range(20):
        donors = np.vstack([MEMBERS, shadow_donors(people, 0.7, 10, seed)])
        scores = np.random.default_rng(seed).normal(separation(auc) * donors * (POPULATIONS == 7))
        scores[0] -= 0.5 * (POPULATIONS == 7)
        rows = measure_shadow_attack({"": scores.T}, donors[1:], 0.7, targets)
        passed.append(not rules.groups_cleared(Evidence({}, rows, pd.DataFrame())))
    assert least <= np.mean(passed) <= most


def test_four_percent_of_donors_exposed_outright_are_refused():
    assert share_passed(lambda rng: rng.normal(10.0 * MEMBERS * (rng.random(2002) < 0.04))) <= 0.05


def test_a_small_even_leak_passes():
    assert share_passed(lambda rng: rng.normal(separation(0.53) * MEMBERS)) >= 0.85


def test_small_groups_are_pooled_and_never_named():
    populations = np.where(POPULATIONS < 3, 100 + np.arange(2002) % 7, POPULATIONS // 13)
    scores = np.random.default_rng(0).normal(separation(0.8) * MEMBERS * (populations >= 100))
    found = evidence_of(scores, populations, nested=False)
    assert "the smallest groups together" in rules.groups_cleared(found).reason
    uncleared = uncleared_groups(found)
    assert (list(uncleared["bounds"]), uncleared["too_small"]) == (
        ["the smallest groups together"],
        7,
    )


def test_the_error_rates_of_all_attempts_sum_to_the_stated_one():
    spent = sum(3 * rules.error_rate(attempt, candidates=3) for attempt in range(1, 10_000))
    assert 0.999 * ERROR_RATE < spent < ERROR_RATE
