"""Infer a population's history from the real people, and from each model's."""

import demes
import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.demography.histories import as_demes
from hapsmith.demography.inference import infer_for_each
from hapsmith.demography.model import SizeModel
from hapsmith.devices import reproducible
from hapsmith.pipeline.job import log, running
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job, reproducible(0, "cpu"):
    model, train = SizeModel.load(job.input["model"]), Cohort.load(job.input["train"])
    artificial = dict(
        zip(job.params["models"], map(Cohort.load, job.inputs("artificial")), strict=True)
    )
    population, found = infer_for_each(
        model, train, artificial, job.params["population"], job.seed("history")
    )
    outcomes = pd.DataFrame(
        {"model": name, "population": population, "method": model.best, "refusal": one.refusal}
        for name, one in found.items()
    )
    write_table(outcomes, job.output["outcomes"])
    for table in ("history", "statistics"):
        rows = pd.concat(getattr(one, table).assign(model=name) for name, one in found.items())
        job.write_tables({f"demography_{table}": rows})
    real = found[""]
    write_table(
        real.history.reindex(columns=["generations_ago", "size", "low", "high"]),
        job.output["history"],
    )
    if real.refusal:
        log.warning("No history for %s. %s", population, real.refusal)
        job.output["demes"].write_text(f"# No history. {real.refusal}\n", encoding="utf-8")
    else:
        demes.dump(
            as_demes(np.log10(real.history["size"].to_numpy()), population), job.output["demes"]
        )
