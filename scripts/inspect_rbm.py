"""Look inside one RBM, or inside the first link of a chain of them."""

from hapsmith.checks.comparison import Comparison
from hapsmith.checks.rbm import check_chain_starts, check_hidden_units
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import load_sets
from hapsmith.generators import load_model
from hapsmith.generators.chain import Chain
from hapsmith.generators.rbm.model import Rbm
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    job.write_tables({})
    model, sites = load_model(job.input["model"]), slice(None)
    if isinstance(model, Chain):
        model, sites = model.link(0)
    if isinstance(model, Rbm):
        whole = load_sets(job.input) | {"artificial": Cohort.load(job.input["artificial"])}
        cohorts = {name: cohort.take_sites(sites) for name, cohort in whole.items()}
        comparison = Comparison.of(**cohorts, seed=job.seed("checks"))
        job.write_tables(check_chain_starts(model, comparison).tables)
        job.write_tables(
            check_hidden_units(model, cohorts["train"], comparison.rng("hidden")).tables
        )
