import shutil
import time
from dataclasses import replace

import msprime
import numpy as np
import pytest

from hapsmith.cohort.beagle import Beagle
from hapsmith.cohort.read import read_cohort
from hapsmith.cohort.reference import prepare_reference
from hapsmith.cohort.simulate import Simulation, cohort_from_trees, demography, simulate_demo
from hapsmith.core.bits import BitMatrix
from hapsmith.core.errors import ProgramError
from hapsmith.uses import imputation, painting, selection
from hapsmith.uses.applications import Applications

COHORT, PUBLIC = simulate_demo(Simulation(people=400, length=600_000), seed=1)
TRAIN, TEST = (
    COHORT.take_people(np.arange(400) % 4 > 0),
    COHORT.take_people(np.arange(400) % 4 == 0),
)
needs_beagle = pytest.mark.skipif(not shutil.which("beagle"), reason="Beagle is not installed")


def test_the_herc2_sweep_in_finns(reference):
    folder = reference / "data/1000g"
    files = {"samples": folder / "samples.tsv", "genetic_map": folder / "chr15.gmap"}
    people, _ = read_cohort(folder / "chr15_10k.vcf.gz", populations=["FIN", "YRI", "JPT"], **files)
    finns, *others = selection.outgroups(people, ["FIN", "YRI", "JPT"])
    tracks = selection.scan(finns, others).set_index("pos")
    assert tracks["pbs"].nlargest(3).round(3).to_dict() == {
        28365618: 2.393,
        28356859: 2.339,
        28410491: 2.239,
    }
    assert tracks["xpehh"].idxmax() == 28527889


def test_the_real_cohort_scores_1_and_shuffled_sites_lose_what_needs_haplotypes():
    applications = Applications(PUBLIC, TRAIN, TEST, imputation.built_in)
    real = applications.on_real_people()
    tracks = real["selection"].set_index("pos")
    assert abs(tracks["xpehh"].idxmax() - 300_000) < 60_000
    shuffled = BitMatrix.pack(np.random.default_rng(0).permuted(TRAIN.alleles.unpack(), axis=1))
    same, broken = (
        {
            m: v
            for found in applications.compare(c, real).values()
            for m, v in found.metrics[["metric", "value"]].to_numpy()
        }
        for c in (TRAIN, replace(TRAIN, alleles=shuffled))
    )
    for metric in (
        "gain_recovered",
        "pbs_correlation",
        "xpehh_correlation",
        "segment_length_ratio",
    ):
        assert same[metric] == pytest.approx(1)
    assert broken["pbs_correlation"] == pytest.approx(1)
    assert broken["gain_recovered"] < 0.2 and broken["xpehh_correlation"] < 0.7


def test_painting_finds_true_local_ancestry():
    model = demography()
    model.add_census(16)
    model.sort_events()
    samples = {"NORTH": 60, "SOUTH": 60, "MIXED": 15}
    ancestry = msprime.sim_ancestry(
        samples, demography=model, sequence_length=1e7, recombination_rate=1e-8, random_seed=1
    )
    cohort = cohort_from_trees(msprime.sim_mutations(ancestry, rate=5e-9, random_seed=1))
    cohort.people["population"] = np.repeat(list(samples), list(samples.values()))
    donors, points = painting.donors_of(cohort.take_people(slice(120))), np.linspace(0.1, 9.9, 200)
    found = painting.local_ancestry(donors, cohort.take_people(slice(120, None)), points).argmax(
        axis=1
    )
    census = np.flatnonzero(ancestry.nodes_time == 16)
    links = ancestry.dump_tables().link_ancestors(np.arange(240, 270), census)
    truth = np.full(found.shape, -1)
    for link in links:
        inside = (points * 1e6 >= link.left) & (points * 1e6 < link.right)
        truth[inside, link.child - 240] = ancestry.nodes_population[link.parent]
    assert 0.2 < truth.mean() < 0.8 and np.diff(truth, axis=0).any(axis=0).sum() > 8
    assert (found == truth).mean() > 0.93


def test_the_reference_is_aligned_and_loses_whoever_is_in_the_cohort():
    both = PUBLIC.alleles.beside(COHORT.take_people(slice(1)).alleles)
    people = PUBLIC.people.reindex(range(41)).fillna("renamed")
    people.loc[0, "sample"] = COHORT.people["sample"][9]
    swapped = PUBLIC.sites.assign(ref=PUBLIC.sites["alt"], alt=PUBLIC.sites["ref"], chrom="chr1")
    panel = replace(PUBLIC, sites=swapped, people=people, alleles=BitMatrix.pack(1 - both.unpack()))
    gaps = np.random.default_rng(0).random((len(COHORT.sites), 400)) < 0.05
    called = BitMatrix.pack(COHORT.alleles.unpack() * ~gaps.repeat(2, axis=1))
    found = prepare_reference(
        panel, replace(COHORT, alleles=called, missing=BitMatrix.pack(gaps)), "panel"
    )
    assert np.array_equal(found.haplotypes(), PUBLIC.haplotypes()[2:])


@needs_beagle
def test_the_built_in_imputer_keeps_up_with_beagle():
    ours, theirs = (
        imputation.Experiment.of(PUBLIC, TRAIN, TEST, None, imputer)
        .baselines(TRAIN)
        .query("frequency > 0.01")["real"]
        for imputer in (imputation.built_in, Beagle().impute)
    )
    assert ours.mean() + 0.02 > theirs.mean() > 0.8


@needs_beagle
def test_beagle_phases_and_fills_in():
    cohort = COHORT.take_sites(COHORT.alleles.is_common())
    genotypes, gaps = (
        cohort.genotypes().T,
        np.random.default_rng(0).random((len(cohort.sites), 400)) < 0.01,
    )
    pairs = np.stack([genotypes > 1, genotypes > 0], axis=2) & ~gaps[..., None]
    given = replace(
        cohort,
        alleles=BitMatrix.pack(pairs.reshape(len(pairs), -1)),
        missing=BitMatrix.pack(gaps),
        unphased="x",
    )
    phased = Beagle().phase(given, seed=2**62)
    assert (genotypes == phased.genotypes().T)[~gaps].all()
    assert (genotypes == phased.genotypes().T)[gaps].mean() > 0.95
    flipped = phased.haplotypes()[::2] != cohort.haplotypes()[::2]
    switches = np.concatenate(
        [np.diff(row[own == 1]) for row, own in zip(flipped, genotypes.T, strict=True)]
    )
    assert switches.mean() < 0.03


@pytest.mark.parametrize(
    ("says", "message"), [("ERROR: bad marker", "bad marker"), ("", "ran past")]
)
def test_a_beagle_that_hangs_is_stopped(tmp_path, monkeypatch, says, message):
    (tmp_path / "beagle").write_text(f"#!/bin/sh\necho {says}\n/bin/sleep 2\n: >{tmp_path}/alive\n")
    (tmp_path / "beagle").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ProgramError, match=message):
        Beagle(timeout_minutes=0.01).phase(TEST, 1)
    time.sleep(2)
    assert not (tmp_path / "alive").exists()
