"""Write a large PLINK cohort with a trait of 100 causal sites, and a config to run on it.

python benchmarks/biobank.py 100000 100000 && hapsmith risk --cores 2 --configfile biobank.yaml

Each block of sites is a coalescent sample of haplotypes, from which people draw with replacement.
"""

import sys
from pathlib import Path

import msprime
import numpy as np
import pandas as pd

BLOCK, POOL, CAUSAL, CHROMOSOMES = 250, 1000, 100, 20

if __name__ == "__main__":
    people, sites = map(int, sys.argv[1:])
    rng, genetic = np.random.default_rng(1), np.zeros(people)
    causal = rng.choice(sites, CAUSAL, replace=False)
    bed = [b"\x6c\x1b\x01"]
    for start in range(0, sites, BLOCK):
        seed = start + 1
        trees = msprime.sim_ancestry(
            POOL,
            population_size=1e4,
            sequence_length=4e5,
            recombination_rate=1e-8,
            random_seed=seed,
        )
        pool = msprime.sim_mutations(
            trees, 1.5e-8, model="binary", random_seed=seed
        ).genotype_matrix()
        pool = pool[np.abs(pool.mean(axis=1) - 0.5) < 0.48][:BLOCK].astype(np.uint8)
        counts = sum(pool.take(rng.integers(2 * POOL, size=people), axis=1) for _ in range(2))
        for site in causal[causal // BLOCK == start // BLOCK] % BLOCK:
            genetic += rng.normal() * counts[site] / counts[site].std()
        codes = (3 - counts - (counts >> 1)).reshape(BLOCK, -1, 4)
        bed.append(
            (codes[..., 0] | codes[..., 1] << 2 | codes[..., 2] << 4 | codes[..., 3] << 6).tobytes()
        )
    with Path("biobank.bed").open("wb") as file:
        file.writelines(bed)
    names, numbers = [f"P{person}" for person in range(people)], np.arange(sites)
    bim = [
        1 + numbers * CHROMOSOMES // sites,
        [f"v{n}" for n in numbers],
        0,
        1000 * (numbers + 1),
        "G",
        "A",
    ]
    for suffix, columns in (("bim", bim), ("fam", [0, names, 0, 0, 0, -9])):
        pd.DataFrame(dict(enumerate(columns))).to_csv(
            f"biobank.{suffix}", sep="\t", header=False, index=False
        )
    trait = genetic / genetic.std() + rng.normal(size=people)
    pd.DataFrame({"sample": names, "trait": trait}).to_csv("biobank.tsv", sep="\t", index=False)
    Path("biobank.yaml").write_text(
        "{name: biobank, seed: 1, cohort: {genotypes: biobank.bed, phenotypes: biobank.tsv}}\n"
    )
