"""Simulated genotypes and traits whose truth is known."""

from dataclasses import dataclass

import msprime
import numpy as np
import pandas as pd
from scipy.stats import norm

from hapsmith.core.arrays import Alleles, Floats, Integers
from hapsmith.core.genotypes import Genotypes

EFFECTIVE_SIZE, RATE_PER_BP, SEGMENT_BP = 10_000, 1e-8, 500_000
LEAST_FREQUENCY = 0.01


@dataclass(frozen=True)
class Trait:
    values: Floats
    genetic: Floats
    """Centred, and on the scale of the liability if the trait is binary."""
    causal: Integers
    effects: Floats


def simulate_genotypes(people: int, sites: int, rng: np.random.Generator) -> Alleles:
    """People x common SNPs, from unlinked segments of one population of constant size."""
    found: list[Alleles] = []
    while len(found) < sites:
        ancestry_seed, mutation_seed = rng.integers(1, 2**32, size=2).tolist()
        ancestry = msprime.sim_ancestry(
            people,
            population_size=EFFECTIVE_SIZE,
            sequence_length=SEGMENT_BP,
            recombination_rate=RATE_PER_BP,
            random_seed=ancestry_seed,
        )
        trees = msprime.sim_mutations(
            ancestry, RATE_PER_BP, model="binary", discrete_genome=False, random_seed=mutation_seed
        )
        for variant in trees.variants(copy=False):
            alleles = variant.genotypes
            if LEAST_FREQUENCY < np.count_nonzero(alleles) / len(alleles) < 1 - LEAST_FREQUENCY:
                found.append((alleles[::2] + alleles[1::2]).astype(np.int8))
    return np.stack(found[:sites]).T


def simulate_trait(
    genotypes: Genotypes,
    causal: int,
    rng: np.random.Generator,
    heritability: float = 0.5,
    prevalence: float | None = None,
) -> Trait:
    """Normal effects on standardised common sites. With a prevalence, a liability threshold."""
    frequencies = genotypes.means / 2
    common = np.flatnonzero(np.minimum(frequencies, 1 - frequencies) >= LEAST_FREQUENCY)
    chosen = np.sort(rng.choice(common, min(causal, len(common)), replace=False))
    effects = np.zeros(genotypes.sites)
    effects[chosen] = rng.standard_normal(len(chosen)) / genotypes.decode(chosen).std(axis=1)
    genetic = genotypes.scores(effects)
    scale = np.sqrt(heritability) / genetic.std()
    genetic = scale * (genetic - genetic.mean())
    values = genetic + np.sqrt(1 - heritability) * rng.standard_normal(len(genetic))
    if prevalence:
        values = (values > norm.isf(prevalence)).astype(float)
    return Trait(values, genetic, chosen, scale * effects)


def demo_phenotypes(genotypes: Genotypes, rng: np.random.Generator) -> pd.DataFrame:
    """A height that ten sites and age decide, and a disease that five do."""
    age = rng.integers(20, 80, genotypes.people)
    height = 172 + 7 * simulate_trait(genotypes, 10, rng).values - 0.05 * age
    disease = simulate_trait(genotypes, 5, rng, heritability=0.3, prevalence=0.25).values
    return pd.DataFrame({"height": height.round(1), "disease": disease.astype(int), "age": age})
