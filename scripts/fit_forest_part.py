"""Draw a large forest's outline, or fit a share of its chunks."""

import numpy as np

from hapsmith import storage
from hapsmith.cohort.cohort import Cohort
from hapsmith.generators.cohorts import training_data
from hapsmith.generators.forest.fitting import PART, draw_outline, fit_share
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
    if options.chunks_for(data.alleles.rows, data.alleles.columns) == 1:
        arrays = {}  # fit_model does it whole.
    elif "share" in job.wildcards:
        outline, share = storage.load(job.input["outline"], PART)[0], int(job.wildcards["share"])
        arrays = fit_share(data, options, outline, seed, share, job.params["jobs"])
    else:
        arrays = draw_outline(data, options, np.random.default_rng(seed))
    storage.save(job.output["part"], PART, arrays, {})
