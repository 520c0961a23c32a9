"""Draw a large forest's outline, or fit one chunk of it."""

import numpy as np

from hapsmith import storage
from hapsmith.cohort.cohort import Cohort
from hapsmith.generators.cohorts import training_data
from hapsmith.generators.forest.fitting import PART, draw_outline, fit_chunk
from hapsmith.generators.forest.options import ForestOptions
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    train = Cohort.load(job.input["train"])
    data, options = (
        training_data(train, train.take_people(slice(0))),
        ForestOptions(**job.params["options"]),
    )
    seed = job.seed("fit", job.model)
    if "chunk" in job.wildcards:
        chunk, outline = int(job.wildcards["chunk"]), storage.load(job.input["outline"], PART)[0]
        arrays = fit_chunk(data, options, outline, chunk, np.random.default_rng([seed, chunk + 1]))
    else:
        arrays = draw_outline(data, options, np.random.default_rng(seed))
    storage.save(job.output["part"], PART, arrays, {})
