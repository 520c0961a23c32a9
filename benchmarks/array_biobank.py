"""Write an unphased array cohort on 22 chromosomes, a phased public panel, and a config.

python benchmarks/array_biobank.py 20000 500000 && hapsmith release --cores 2

A few simulated stretches of 5 Mb are laid end to end, over and over, with the people shuffled each
time. The donors draw their haplotypes from a founder population, and lack 1% of their calls.
"""

import sys
from dataclasses import replace
from pathlib import Path

import msprime
import numpy as np
import pandas as pd
import pgenlib

from guaranteed import founder_history, simulated
from hapsmith.cohort.cohort import end_to_end
from hapsmith.cohort.vcf import write_vcf

STRETCH, STRETCH_SITES, STRETCHES = 5_000_000, 800, 8
POOL, PANEL, CHROMOSOMES, MISSING = 4000, 2504, 22, 0.01

if __name__ == "__main__":
    people, sites = map(int, sys.argv[1:])
    rng, count = np.random.default_rng(1), sites // STRETCH_SITES
    samples = [msprime.SampleSet(POOL, "founders"), msprime.SampleSet(PANEL, "public")]
    stretches = [
        simulated(founder_history(), samples, POOL, 1, STRETCH, STRETCH_SITES, rng)
        for _ in range(STRETCHES)
    ]
    parts, trait = [], rng.normal(size=people)
    with pgenlib.PgenWriter(b"biobank.pgen", people, count * STRETCH_SITES, False) as writer:
        for number in range(count):
            pool, panel = stretches[number % STRETCHES]
            alleles = pool.alleles.unpack()
            counts = sum(alleles.take(rng.integers(2 * POOL, size=people), axis=1) for _ in "12")
            trait += rng.normal() * counts[0] / np.sqrt(count / 4)
            counts.flat[rng.integers(counts.size, size=int(MISSING * counts.size))] = -9
            writer.append_biallelic_batch(counts)
            chromosome, place = divmod(number, -(-count // CHROMOSOMES))
            moved = panel.sites.assign(chrom=str(chromosome + 1), id=".")
            moved["pos"] += place * STRETCH
            shuffled = panel.alleles.take_columns(rng.permutation(2 * PANEL))
            parts.append(replace(panel, sites=moved, alleles=shuffled))
    panel, names = end_to_end(parts), [f"P{person}" for person in range(people)]
    write_vcf(panel, Path("panel.vcf.gz"))
    header = ["#CHROM", "POS", "ID", "REF", "ALT"]
    panel.sites.drop(columns="cm").to_csv("biobank.pvar", sep="\t", header=header, index=False)
    Path("biobank.psam").write_text("\n".join(["#IID", *names, ""]))
    traits = {
        "trait": trait,
        "age": rng.integers(40, 70, people),
        "sex": rng.integers(1, 3, people),
    }
    pd.DataFrame({"sample": names, **traits}).to_csv("biobank.tsv", sep="\t", index=False)
    Path("hapsmith.yaml").write_text(
        "name: biobank\ncohort: {genotypes: biobank.pgen, phenotypes: biobank.tsv}\n"
        "risk: {covariates: [age, sex]}\nrelease: {public_panel: {genotypes: panel.vcf.gz}}\n"
    )
