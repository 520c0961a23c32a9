"""Simulate one shard of scenarios from the prior, or the named histories."""

import numpy as np

from hapsmith import storage
from hapsmith.demography.simulations import CONTENT, simulate_from_prior, simulate_named
from hapsmith.demography.summaries import Task
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    task, shard = Task(**job.params["task"]), job.wildcards["shard"]
    rng = np.random.default_rng(job.seed("histories", shard))
    if shard == "named":
        scenarios = simulate_named(task, rng)
    else:
        scenarios = simulate_from_prior(task, job.params["scenarios"], rng)
    storage.save(job.output["shard"], CONTENT, scenarios, {})
