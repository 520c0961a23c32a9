"""Fit one score, and then measure it in the test people."""

import numpy as np
import pandas as pd

from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.pipeline.job import log, running
from hapsmith.risk.accuracy import calibration, measure_accuracy
from hapsmith.risk.analysis import Observations, predict
from hapsmith.risk.dataset import Dataset
from hapsmith.risk.scoring_files import write_scoring_file
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job:
    trait, method = job.wildcards["trait"], job.wildcards["method"]
    phenotypes = Phenotypes.read(job.input["phenotypes"])
    fitted, test = (
        Observations.of(Dataset.load(job.input[name]), phenotypes, trait, job.params["covariates"])
        for name in ("fitted", "test")
    )
    model = fitted.fit(method, job.seed("risk", trait, method), job.params["device"])
    log.info("%s sites have a weight", f"{np.count_nonzero(model.coef_):,}")
    if "scoring_file" in job.output:
        build = job.params["genome_build"]
        write_scoring_file(job.output["scoring_file"], model, fitted.dataset.sites, trait, build)
    tested = predict(model, test)
    write_table(pd.concat([predict(model, fitted), tested]), job.output["predictions"])
    accuracy = measure_accuracy(tested, model.binary_, np.random.default_rng(job.seed("accuracy")))
    job.write_tables({"accuracy": accuracy, "risk_calibration": calibration(tested)})
