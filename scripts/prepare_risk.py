"""Pack the genotypes for risk scores, with the test people apart."""

import numpy as np

from hapsmith.cohort.cohort import Cohort
from hapsmith.pipeline.job import running
from hapsmith.risk.dataset import prepare_datasets
from hapsmith.tables import read_table

snakemake: object

with running(snakemake) as job:
    cohort, sets = Cohort.load(job.input["store"]), read_table(job.input["split"])["set"].to_numpy()
    rng = np.random.default_rng(job.seed("components"))
    fitted, test = prepare_datasets(
        cohort, sets, job.params["min_maf"], job.params["pcs"], rng, job.params["portable"]
    )
    fitted.save(job.output["fitted"])
    test.save(job.output["test"])
