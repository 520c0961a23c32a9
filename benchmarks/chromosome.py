"""Write a simulated, phased VCF and a config with one forest at min_count 20.

python benchmarks/chromosome.py 2504 1000000 && hapsmith sample --cores 2 --configfile large.yaml
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.cohort.vcf import write_vcf
from hapsmith.core.bits import BitMatrix

SEGMENT_BP = 1_000_000

if __name__ == "__main__":
    people, sites = map(int, sys.argv[1:])
    parts: list[Cohort] = []
    while sum(len(part.sites) for part in parts) < sites:
        parts.append(simulate_cohort(Simulation(people, SEGMENT_BP), seed=len(parts)))
        parts[-1].sites["pos"] += SEGMENT_BP * (len(parts) - 1)
    table = pd.concat([part.sites for part in parts], ignore_index=True).assign(id=".")
    whole = Cohort(table, parts[0].people, BitMatrix.stack(part.alleles for part in parts))
    write_vcf(whole.take_sites(np.arange(sites)), Path("large.vcf.gz"))
    models = "[{kind: forest, min_count: 20}]"
    Path("large.yaml").write_text(
        f"{{name: large, seed: 1, cohort: {{genotypes: large.vcf.gz}}, models: {models}}}\n"
    )
