"""Simulate a cohort, and write it as a user would have it."""

from hapsmith.cohort.sheets import write_sheet
from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.cohort.vcf import write_vcf
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    cohort = simulate_cohort(Simulation(**job.params["simulation"]), job.seed("simulate"))
    write_vcf(cohort, job.output["genotypes"])
    write_sheet(cohort.people, job.output["samples"])
