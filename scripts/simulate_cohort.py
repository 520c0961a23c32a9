"""Simulate a cohort, and write it as a user would have it."""

from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.cohort.vcf import write_vcf
from hapsmith.pipeline.job import running
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job:
    cohort = simulate_cohort(Simulation(**job.params["simulation"]), job.seed("simulate"))
    write_vcf(cohort, job.output["genotypes"])
    write_table(cohort.people[["sample", "population"]], job.output["samples"])
