"""Simulate a cohort, its traits and a public panel, and write them as a user would have them."""

import numpy as np

from hapsmith.cohort.sheets import write_sheet
from hapsmith.cohort.simulate import Simulation, simulate_demo
from hapsmith.cohort.vcf import write_vcf
from hapsmith.pipeline.job import running
from hapsmith.risk.genotypes import Genotypes
from hapsmith.risk.simulate import demo_phenotypes
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job:
    cohort, reference = simulate_demo(Simulation(**job.params["simulation"]), job.seed("simulate"))
    for prefix, people in (("", cohort), ("reference_", reference)):
        write_vcf(people, job.output[f"{prefix}genotypes"])
        write_sheet(people.people, job.output[f"{prefix}samples"])
    rng = np.random.default_rng(job.seed("traits"))
    traits = demo_phenotypes(Genotypes.pack(cohort.genotypes()), rng)
    write_table(cohort.people[["sample"]].join(traits), job.output["phenotypes"])
