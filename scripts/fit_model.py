"""Fit one generator to the training people, or join one that was fitted in parts."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.generators.base import Generator
from hapsmith.generators.choice import choose_generator
from hapsmith.generators.chunked import Chunked, Part
from hapsmith.generators.cohorts import training_data, with_trait
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    train, validation = Cohort.load(job.input["train"]), Cohort.load(job.input["validation"])
    data = training_data(train, validation)
    generator, options = choose_generator(job.params["kind"], job.params["options"], data)
    if trait := job.params["options"].get("trait"):
        table = Phenotypes.read(job.input["phenotypes"])
        ours, theirs = (
            table.trait(trait, c.people["sample"].tolist()) for c in (train, validation)
        )
        data = with_trait(data, trait, (ours, theirs), np.random.default_rng(job.seed("trait")))
    model: Generator[Any]
    parts = [
        Part.load(path) for share in job.inputs("parts") for path in sorted(share.glob("[!.]*"))
    ]
    if parts and issubclass(generator, Chunked):
        model = generator.join(options, parts[0], parts[1:])
    else:
        # Not an output, since Snakemake removes those when a job dies.
        checkpoint = Path(f"{job.output['model']}.{job.params['code']}.checkpoint")
        model = generator.fit(data, options, job.seed("fit", job.model), checkpoint)
    model.save(job.output["model"])
    withheld = pd.DataFrame({"reason": [model.reason_to_withhold]}).dropna()
    job.write_tables({"training": pd.DataFrame(model.history), "withheld": withheld})
