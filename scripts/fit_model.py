"""Fit one generator to the training people."""

from pathlib import Path

import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.generators import generator_class
from hapsmith.generators.cohorts import training_data, with_trait
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    generator = generator_class(job.params["kind"])
    train, validation = Cohort.load(job.input["train"]), Cohort.load(job.input["validation"])
    data = training_data(train, validation)
    if trait := job.params["options"].get("trait"):
        table = Phenotypes.read(job.input["phenotypes"])
        ours, theirs = (
            table.trait(trait, c.people["sample"].tolist()) for c in (train, validation)
        )
        data = with_trait(data, trait, (ours, theirs), np.random.default_rng(job.seed("trait")))
    model = generator.fit(
        data,
        generator.options_type(**job.params["options"]),
        job.seed("fit", job.model),
        # Not an output, since Snakemake removes those when a job dies.
        checkpoint=Path(f"{job.output['model']}.{job.params['code']}.checkpoint"),
    )
    model.save(job.output["model"])
    withheld = pd.DataFrame({"reason": [model.reason_to_withhold]}).dropna()
    job.write_tables({"training": pd.DataFrame(model.history), "withheld": withheld})
