"""Read the cohort that the scores are for, so that a mistake in it shows before any fitting."""

from hapsmith.cohort.align import refuse_other_build
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.read import read_cohort
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    other, _ = read_cohort(job.input["genotypes"], region=job.params["region"])
    refuse_other_build(other.sites, Cohort.load(job.input["cohort"]).sites, job.input["genotypes"])
    other.save(job.output["store"])
