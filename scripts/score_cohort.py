"""Apply every scoring file to another cohort."""

import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.pipeline.job import running
from hapsmith.risk.scoring_files import score_cohort
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job:
    cohort = Cohort.load(job.input["store"])
    scores, counts = [], []
    for name, path in zip(job.params["scores"], job.inputs("scoring_files"), strict=True):
        scored = score_cohort(path, cohort)
        scores.append(cohort.people[["sample"]].assign(**name, score=scored.scores))
        counts.append(name | scored.counts)
    write_table(pd.concat(scores), job.output["scores"])
    write_table(pd.DataFrame(counts), job.output["alignment"])
