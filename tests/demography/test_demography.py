import re
from itertools import combinations

import demes
import msprime
import numpy as np
import pytest
import torch

from hapsmith.cohort.simulate import cohort_from_trees
from hapsmith.core.devices import reproducible
from hapsmith.demography import histories, networks
from hapsmith.demography.abc import abc, standardised
from hapsmith.demography.evaluation import evaluate
from hapsmith.demography.inference import infer_for_each
from hapsmith.demography.model import SizeModel, split_scenarios
from hapsmith.demography.simulations import mutate, simulate_from_prior, simulate_genealogy
from hapsmith.demography.summaries import Segment, Task, statistics

pytestmark = pytest.mark.xdist_group("demography")

TASK = Task(haplotypes=20, segments=3, segment_length=300_000, snps=32)


def simulate_segment(log_sizes, task, rng):
    return mutate(simulate_genealogy(log_sizes, task, rng), task.mutation_rate, rng)


def test_the_prior_and_its_demes_form():
    sizes = np.array([histories.draw_history(np.random.default_rng(seed)) for seed in range(500)])
    assert sizes.min() >= 1 and sizes.max() <= 5 and 0.99 < np.abs(np.diff(sizes)).max() <= 1
    assert histories.STARTS[[0, 1, 20]] == pytest.approx([0, 9.42, 130_000], abs=0.01)
    (deme,) = demes.loads(demes.dumps(histories.as_demes(sizes[0]))).demes
    assert [deme.size_at(start + 1) for start in histories.STARTS] == pytest.approx(10 ** sizes[0])


def test_a_constant_size_gives_wattersons_spectrum():
    rng = np.random.default_rng(0)
    segments = [simulate_segment(histories.NAMED["constant"], TASK, rng) for _ in range(150)]
    counts = np.arange(1, 10)
    expected = 4 * 1e4 * 1e-8 * 150 * 300_000 * (1 / counts + 1 / (20 - counts))
    assert 10 ** statistics(segments, TASK)[:9] == pytest.approx(expected, rel=0.1)


def test_ld_and_shared_haplotypes_against_brute_force():
    positions, alleles = segment = simulate_segment(
        histories.NAMED["constant"], TASK, np.random.default_rng(1)
    )
    found = 10 ** statistics([segment], TASK)
    common = alleles.mean(axis=1) >= 0.2
    upper = np.triu_indices(common.sum(), 1)
    r2, gaps = (
        np.corrcoef(alleles[common])[upper] ** 2,
        abs(np.subtract.outer(*[positions[common]] * 2))[upper],
    )
    bins = np.searchsorted(TASK.levels[TASK.kinds == "LD"], gaps)
    means = (np.bincount(bins, r2, 14) + 1 / 20) / (np.bincount(bins, minlength=14) + 1)
    assert found[TASK.kinds == "LD"] == pytest.approx(means)
    tracts = np.concatenate(
        [
            np.diff(positions[a != b], prepend=0, append=300_000)
            for a, b in combinations(alleles.T, 2)
        ]
    )
    bins = np.searchsorted(TASK.levels[TASK.kinds == "tracts"], tracts)
    assert found[TASK.kinds == "tracts"] == pytest.approx(np.bincount(bins, minlength=13) + 1)
    for octave in (0, 5, 12):
        stretches = 2 ** (12 - octave)
        own = positions * stretches // 300_000
        new = sum(np.unique(alleles[own == at], axis=1).shape[1] - 1 for at in np.unique(own))
        odds = (new + 1) / (19 * stretches - new + 1)
        assert found[TASK.kinds == "haplotypes"][octave] == pytest.approx(odds)
    assert np.array_equal(Segment.of(positions, 1 - alleles).alleles, alleles)


def test_adjusted_abc_finds_a_normal_posterior():
    rng = np.random.default_rng(0)
    sizes = rng.normal(size=(20_000, 1))
    found = abc(sizes + rng.normal(size=sizes.shape), sizes, np.array([[2.0]]), 10_000, True)
    assert (found.means.item(), found.spreads.item()) == pytest.approx((1, 0.5**0.5), abs=0.03)


def test_spidna_ignores_the_order_of_haplotypes_and_not_of_sites():
    torch.manual_seed(0)
    network, alleles, gaps = (
        networks.Spidna(8, 21).eval(),
        torch.rand(4, 50, 400).round(),
        torch.rand(4, 400),
    )
    expected = network(alleles, gaps)
    assert torch.allclose(network(alleles[:, torch.randperm(50)], gaps), expected, atol=1e-6)
    assert not torch.allclose(network(alleles.sort().values, gaps), expected, atol=1e-4)


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    train, calibration, test = split_scenarios(
        simulate_from_prior(TASK, 700, np.random.default_rng(0))
    )
    inputs, sizes = (
        (train["windows"], train["gaps"]),
        standardised(train["log_sizes"], train["log_sizes"]),
    )
    folder = tmp_path_factory.mktemp("model")
    with reproducible(0, "cpu") as device:
        network = networks.train_spidna(*inputs, sizes, 8, 200, device)
        spidna = networks.stored(network, "spidna") | {
            "outputs": networks.apply_spidna(network, *inputs)
        }
        SizeModel.fit(TASK, train, calibration, spidna, 0).save(folder)
    return SizeModel.load(folder), test


def test_every_method_beats_the_prior_with_honest_bands(fitted):
    accuracy = evaluate(*fitted)["accuracy"]
    assert accuracy["error"].max() < 0.9 and accuracy["coverage"].between(0.85, 0.95).all()


def test_a_wrong_mutation_rate_is_refused_and_the_right_one_is_not(fitted):
    model, test = fitted
    right, wrong = (
        np.array([model.plausibility.objection(row[None]) for row in test[name]])
        for name in ("statistics", "misrated")
    )
    factors = 10 ** test["log_factors"][:, 0]
    assert (right != "").mean() < 0.1 and (wrong[factors > 2.3] != "").mean() > 0.4
    told = [re.search(r"about (\S+) times", text) for text in wrong]
    ratios = [float(said[1]) / factor for said, factor in zip(told, factors, strict=True) if said]
    assert np.median(np.abs(np.log2(ratios))) < 0.4


def cohort(length=950_000, mutation_rate=1e-8):
    ancestry = msprime.sim_ancestry(
        30, population_size=8000, sequence_length=length, recombination_rate=1e-8, random_seed=1
    )
    return cohort_from_trees(msprime.sim_mutations(ancestry, mutation_rate, random_seed=1))


def test_a_known_size_is_inside_the_band_and_unlike_data_get_no_history(fitted):
    whole = cohort()
    unlike = {
        "array": whole.take_sites(whole.alleles.minor_counts() >= 18),
        "thinned": whole.take_sites(slice(None, None, 30)),
        "few": whole.take_people(slice(5)),
    }
    found = infer_for_each(fitted[0], whole, unlike, None, 0)[1]
    history = found[""].history
    assert ((history["low"] < 8000) & (history["high"] > 8000)).mean() > 0.9
    assert history["size"][12:17].between(3000, 20_000).all()
    for name, cause in (
        ("array", "outside"),
        ("thinned", "thinned"),
        ("few", "5 people"),
    ):
        assert found[name].history.empty and cause in found[name].refusal
    for other, cause in (
        (cohort(length=500_000), "too little"),
        (cohort(mutation_rate=2e-7), "outside"),
    ):
        assert cause in infer_for_each(fitted[0], other, {}, None, 0)[1][""].refusal
