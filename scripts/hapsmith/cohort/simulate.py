"""The simulated cohort: three diverged populations, and one that is a recent mix of two of them."""

from dataclasses import dataclass, replace
from typing import Any

import msprime
import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort, unlabelled_people
from hapsmith.core.arrays import evenly_spaced
from hapsmith.core.bits import BitMatrix

POPULATIONS = ("NORTH", "SOUTH", "EAST", "MIXED")
RATE_PER_BP = 1e-8
PEOPLE_PER_PUBLIC, FEWEST_PUBLIC = 30, 40
SWEPT_SHARE, SWEPT_REACH, LONGEST_REACH = 0.5, 1 / 12, 50_000


@dataclass(frozen=True)
class Simulation:
    people: int = 3000
    length: int = 600_000


def demography() -> msprime.Demography:
    model = msprime.Demography()
    sizes = {
        "NORTH": 4000,
        "SOUTH": 12_000,
        "EAST": 4000,
        "MIXED": 6000,
        "OUT": 2000,
        "ROOT": 10_000,
    }
    for name, size in sizes.items():
        model.add_population(name=name, initial_size=size)
    model.add_admixture(15, derived="MIXED", ancestral=["NORTH", "SOUTH"], proportions=[0.6, 0.4])
    model.add_population_split(1000, derived=["NORTH", "EAST"], ancestral="OUT")
    model.add_population_split(2500, derived=["OUT", "SOUTH"], ancestral="ROOT")
    return model


def simulate_cohort(settings: Simulation, seed: int) -> Cohort:
    # msprime's seeds run from 1 to 2**32 - 1.
    ancestry_seed, mutation_seed = np.random.default_rng(seed).integers(1, 2**32, size=2).tolist()
    labels = np.resize(POPULATIONS, settings.people)
    sizes = {name: int((labels == name).sum()) for name in POPULATIONS}
    ancestry = msprime.sim_ancestry(
        sizes,
        demography=demography(),
        sequence_length=settings.length,
        recombination_rate=RATE_PER_BP,
        random_seed=ancestry_seed,
    )
    trees = msprime.sim_mutations(ancestry, rate=RATE_PER_BP, random_seed=mutation_seed)
    cohort = cohort_from_trees(trees)
    populations = np.repeat(list(sizes), list(sizes.values()))
    return replace(cohort, people=cohort.people.assign(population=populations))


def simulate_demo(settings: Simulation, seed: int) -> tuple[Cohort, Cohort]:
    """The cohort, with a sweep planted at its middle, and a small panel of unmixed people."""
    rng, extra = (
        np.random.default_rng([seed, 1]),
        max(settings.people // PEOPLE_PER_PUBLIC, FEWEST_PUBLIC),
    )
    everyone = simulate_cohort(replace(settings, people=settings.people + extra), seed)
    unmixed = np.flatnonzero(everyone.people["population"] != "MIXED")
    public = np.isin(np.arange(len(everyone.people)), unmixed[evenly_spaced(len(unmixed), extra)])
    return plant_sweep(everyone.take_people(~public), rng), everyone.take_people(public)


def plant_sweep(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """Half of the haplotypes take one founder's alleles, out to a recombination on either side."""
    positions, alleles = cohort.sites["pos"].to_numpy()[:, None], cohort.alleles.unpack()
    middle, swept = positions[-1] / 2, rng.uniform(size=cohort.alleles.columns) < SWEPT_SHARE
    left, right = rng.exponential(
        np.minimum(SWEPT_REACH * positions[-1], LONGEST_REACH), (2, len(swept))
    )
    inside = swept & (positions > middle - left) & (positions < middle + right)
    return replace(cohort, alleles=BitMatrix.pack(np.where(inside, alleles[:, :1], alleles)))


def cohort_from_trees(trees: Any) -> Cohort:
    """The biallelic sites of a tree sequence on a discrete genome, as chromosome 1."""
    sites, rows = [], []
    for variant in trees.variants(copy=False):
        if len(variant.alleles) == 2:
            position, (ref, alt) = int(variant.site.position) + 1, variant.alleles
            sites.append(
                ("1", position, f"1:{position}:{ref}:{alt}", ref, alt, position * RATE_PER_BP * 100)
            )
            rows.append(BitMatrix.pack(variant.genotypes[None]))
    people = unlabelled_people(
        [f"SIM{number:06d}" for number in range(1, trees.num_samples // 2 + 1)]
    )
    return Cohort(
        pd.DataFrame(sites, columns=["chrom", "pos", "id", "ref", "alt", "cm"]),
        people,
        BitMatrix.stack(rows),
    )
