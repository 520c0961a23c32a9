"""Compare one model's genomes with real people."""

from hapsmith.checks.audit import audit
from hapsmith.checks.comparison import Comparison
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import SETS
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    cohorts = {name: Cohort.load(job.input[name]) for name in ("artificial", *SETS)}
    # One seed for all models, so that each meets the same real people.
    job.write_tables(audit(Comparison.of(**cohorts, seed=job.seed("checks"))))
