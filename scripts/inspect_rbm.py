"""Look inside one RBM."""

from hapsmith.checks.comparison import Comparison
from hapsmith.checks.rbm import check_chain_starts, check_hidden_units
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import SETS
from hapsmith.generators import load_model
from hapsmith.generators.rbm.model import Rbm
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    job.write_tables({})
    if isinstance(model := load_model(job.input["model"]), Rbm):
        cohorts = {name: Cohort.load(job.input[name]) for name in ("artificial", *SETS)}
        comparison = Comparison.of(**cohorts, seed=job.seed("checks"))
        job.write_tables(check_chain_starts(model, comparison).tables)
        job.write_tables(
            check_hidden_units(model, cohorts["train"], comparison.rng("hidden")).tables
        )
