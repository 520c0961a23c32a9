"""Fit one generator to the training people, or join a forest that was fitted in parts."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hapsmith import storage
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.generators import generator_class
from hapsmith.generators.base import Generator
from hapsmith.generators.cohorts import training_data, with_trait
from hapsmith.generators.forest.fitting import PART, join_chunks
from hapsmith.generators.left_out import LeftOut
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    generator = generator_class(job.params["kind"])
    options = generator.options_type(**job.params["options"])
    train, validation = Cohort.load(job.input["train"]), Cohort.load(job.input["validation"])
    data = training_data(train, validation)
    if trait := job.params["options"].get("trait"):
        table = Phenotypes.read(job.input["phenotypes"])
        ours, theirs = (
            table.trait(trait, c.people["sample"].tolist()) for c in (train, validation)
        )
        data = with_trait(data, trait, (ours, theirs), np.random.default_rng(job.seed("trait")))
    model: Generator[Any]
    if any(parts := [storage.load(path, PART)[0] for path in job.inputs("parts")]):
        model = generator(options, join_chunks(parts[0], parts[1:]))
    elif data.alleles.rows > generator.most_sites:
        model = LeftOut.instead_of(generator, data)
    else:
        # Not an output, since Snakemake removes those when a job dies.
        checkpoint = Path(f"{job.output['model']}.{job.params['code']}.checkpoint")
        model = generator.fit(data, options, job.seed("fit", job.model), checkpoint)
    model.save(job.output["model"])
    withheld = pd.DataFrame({"reason": [model.reason_to_withhold]}).dropna()
    job.write_tables({"training": pd.DataFrame(model.history), "withheld": withheld})
