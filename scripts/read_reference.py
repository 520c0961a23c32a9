"""Read the public reference, at the cohort's sites and without its people."""

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.read import in_populations, read_cohort
from hapsmith.cohort.reference import prepare_reference
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    cohort = Cohort.load(job.input.pop("cohort"))
    panel, _ = read_cohort(**(job.input | job.params["options"]), role="reference")
    reference = prepare_reference(panel, cohort, str(job.input["genotypes"]))
    in_populations(reference.people, job.params["outgroups"], "reference")
    reference.save(job.output["store"])
