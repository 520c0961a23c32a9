"""Fit one generator to the training people."""

from pathlib import Path

import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.generators import generator_class
from hapsmith.generators.cohorts import training_data
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    generator = generator_class(job.params["kind"])
    model = generator.fit(
        training_data(Cohort.load(job.input["train"]), Cohort.load(job.input["validation"])),
        generator.options_type(**job.params["options"]),
        job.seed("fit", job.model),
        # Not an output, since Snakemake removes those when a job dies.
        checkpoint=Path(f"{job.output['model']}.{job.params['code']}.checkpoint"),
    )
    model.save(job.output["model"])
    withheld = pd.DataFrame({"reason": [model.reason_to_withhold]}).dropna()
    job.write_tables({"training": pd.DataFrame(model.history), "withheld": withheld})
