"""Assign each person to the training, validation or test set."""

import numpy as np

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.sheets import read_people_list
from hapsmith.cohort.split import split_people
from hapsmith.pipeline.job import log, running
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job:
    people = Cohort.load(job.input["store"]).people
    fixed = job.input.get("test_samples")
    sets = split_people(
        people,
        **job.params["shares"],
        rng=np.random.default_rng(job.seed("split")),
        test_samples=read_people_list(fixed, set(people["sample"])) if fixed else None,
    )
    write_table(people[["sample"]].assign(set=sets), job.output["split"])
    log.info("; ".join(f"{name}: {count:,}" for name, count in sets.value_counts().items()))
