"""Fit and calibrate every method, and measure them on held-out simulations."""

from hapsmith import storage
from hapsmith.demography.evaluation import evaluate, recover_named
from hapsmith.demography.model import SizeModel, split_scenarios
from hapsmith.demography.simulations import load_scenarios
from hapsmith.demography.summaries import Task
from hapsmith.devices import reproducible
from hapsmith.pipeline.job import log, running
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job, reproducible(0, "cpu"):
    train, calibration, test = split_scenarios(load_scenarios(job.inputs("shards")))
    spidna, _ = storage.load(job.input["network"], "network")
    model = SizeModel.fit(Task(**job.params["task"]), train, calibration, spidna, job.seed("mlp"))
    model.save(job.output["model"])
    log.info("the best method is %s", model.best)
    tables = evaluate(model, test)
    for name, table in tables.items():
        write_table(table, job.output[name])
    job.write_tables(
        {"named_histories": recover_named(model, load_scenarios([job.input["named"]]))}
    )
