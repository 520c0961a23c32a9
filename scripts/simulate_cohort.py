"""Simulate a cohort, and write it as a user would have it."""

import numpy as np

from hapsmith.cohort.sheets import write_sheet
from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.cohort.vcf import write_vcf
from hapsmith.pipeline.job import running
from hapsmith.risk.genotypes import Genotypes
from hapsmith.risk.simulate import demo_phenotypes
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job:
    cohort = simulate_cohort(Simulation(**job.params["simulation"]), job.seed("simulate"))
    write_vcf(cohort, job.output["genotypes"])
    write_sheet(cohort.people, job.output["samples"])
    traits = demo_phenotypes(
        Genotypes.pack(cohort.genotypes()), np.random.default_rng(job.seed("traits"))
    )
    write_table(cohort.people[["sample"]].join(traits), job.output["phenotypes"])
