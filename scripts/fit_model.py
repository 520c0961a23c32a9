"""Fit one generator to the training people, or join one that was fitted in parts."""

from typing import Any

import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.generators.base import Generator
from hapsmith.generators.choice import plan_training
from hapsmith.generators.chunked import Chunked, Part
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    train, validation = Cohort.load(job.input["train"]), Cohort.load(job.input["validation"])
    table = Phenotypes.read(job.input["phenotypes"]) if "phenotypes" in job.input else None
    generator, options, data = plan_training(
        job.params["kind"], job.params["options"], train, validation, table, job.noise_seed("trait")
    )
    model: Generator[Any]
    parts = [
        Part.load(path) for share in job.inputs("parts") for path in sorted(share.glob("[!.]*"))
    ]
    if parts and issubclass(generator, Chunked):
        model = generator.join(options, parts[0], parts[1:])
    else:
        model = generator.fit(
            data, options, job.noise_seed("fit"), job.progress / "model.checkpoint"
        )
    model.save(job.output["model"])
    withheld = pd.DataFrame({"reason": [model.reason_to_withhold]}).dropna()
    job.write_tables({"training": pd.DataFrame(model.history), "withheld": withheld})
