"""Compare one model's genomes with real people."""

from hapsmith.checks.audit import audit
from hapsmith.checks.comparison import Comparison
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import load_sets
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    cohorts = load_sets(job.input) | {"artificial": Cohort.load(job.input["artificial"])}
    # One seed for all models, so that each meets the same real people.
    job.write_tables(audit(Comparison.of(**cohorts, seed=job.seed("checks"))))
