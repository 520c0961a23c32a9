from dataclasses import replace

import numpy as np
import pytest

from hapsmith.cohort.cohort import unlabelled_people
from hapsmith.cohort.read import read_cohort
from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.risk.association import associate, inflation
from hapsmith.risk.dataset import prepare_datasets
from hapsmith.risk.problem import as_problem


def without_labels_or_phase(cohort):
    rng, alleles = np.random.default_rng(0), cohort.alleles.unpack()
    shuffled = rng.permuted(alleles.reshape(len(alleles), -1, 2), axis=2).reshape(alleles.shape)
    people = unlabelled_people(cohort.people["sample"].tolist())
    cohort = replace(cohort, people=people, alleles=cohort.alleles.pack(shuffled))
    sets = np.where(np.arange(len(people)) < 2, "test", "train")
    return prepare_datasets(cohort, sets, 0.01, None, rng)[0]


def check_calibration_and_power(cohort, shifted):
    dataset, rng = without_labels_or_phase(cohort), np.random.default_rng(1)

    def study(trait, covariates=dataset.ancestry):
        return associate(as_problem(dataset.genotypes, trait, covariates))

    traits = rng.normal(0.5 * shifted[2:], size=(40, len(dataset.people)))
    assert inflation(study(traits[0], None)) > 4
    assert np.mean([inflation(study(trait)) for trait in traits]) < 1.2
    common = np.flatnonzero(abs(dataset.genotypes.means - 1) < 0.9)
    for site, trait in zip(rng.choice(common, 10), traits, strict=False):
        calls = dataset.genotypes.decode([site])[0]
        found = study(trait + 0.3 * calls / calls.std())["neg_log_10_p_value"]
        assert found[site] > -np.log10(5e-8)


@pytest.mark.parametrize("group", ["SOUTH", "NORTH", "EAST"])
def test_a_simulated_region_is_calibrated_and_keeps_a_planted_site(group):
    cohort = simulate_cohort(Simulation(people=2000, length=1_500_000), seed=3)
    check_calibration_and_power(cohort, (cohort.people["population"] == group).to_numpy())


@pytest.mark.parametrize("group", ["AFR", "EAS"])
def test_so_is_a_real_region(reference, group):
    folder = reference / "data/1000g"
    cohort, _ = read_cohort(folder / "chr15_10k.vcf.gz", samples=folder / "samples.tsv")
    check_calibration_and_power(cohort, (cohort.people["super_population"] == group).to_numpy())


def test_linkage_in_one_population_is_not_taken_for_ancestry():
    cohort = simulate_cohort(Simulation(people=4000, length=100_000), seed=3)
    north = cohort.take_people((cohort.people["population"] == "NORTH").to_numpy())
    assert without_labels_or_phase(north).ancestry.shape[1] == 0
