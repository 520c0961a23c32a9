"""Steps for a cohort's own traits: the GWAS, and scores."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.core.seeds import Seeds
from hapsmith.pipeline.steps.cohort_files import PhenotypeFile
from hapsmith.pipeline.steps.files import Outputs, Table
from hapsmith.risk import scoring_files as scoring
from hapsmith.risk.accuracy import calibration, measure_accuracy
from hapsmith.risk.analysis import Observations, count_people, plotted_associations, predict
from hapsmith.risk.association import summary_statistics, write_study
from hapsmith.risk.dataset import Dataset, prepare_datasets

log = logging.getLogger(__name__)


def prepare_risk(
    cohort: Cohort, split: Table, min_maf: float, pcs: int | None, portable: bool, seeds: Seeds
) -> Outputs:
    rng = np.random.default_rng(seeds("components"))
    fitted, test = prepare_datasets(cohort, split["set"].to_numpy(), min_maf, pcs, rng, portable)
    return {"fitted": fitted, "test": test}


def associate_trait(
    fitted: Dataset,
    split: Table,
    phenotypes: PhenotypeFile,
    trait: str,
    covariates: list[str],
    genome_build: str,
    gwas: Path,
) -> Outputs:
    summary = count_people(phenotypes, trait, covariates, split["sample"].tolist())
    problem = Observations.of(fitted, phenotypes, trait, covariates).problem()
    study = summary_statistics(fitted.sites, problem)
    write_study(study, gwas, trait, genome_build)
    return {"summary": summary, "tables": {"association": plotted_associations(study)}}


def fit_risk(
    fitted: Dataset,
    test: Dataset,
    phenotypes: PhenotypeFile,
    trait: str,
    covariates: list[str],
    method: str,
    device: str,
    genome_build: str,
    seeds: Seeds,
    scoring_file: Path | None = None,
) -> Outputs:
    known, new = (Observations.of(part, phenotypes, trait, covariates) for part in (fitted, test))
    model = known.fit(method, seeds("risk", trait, method), device)
    log.info("%s sites have a weight", f"{np.count_nonzero(model.coef_):,}")
    if scoring_file:
        scoring.write_scoring_file(scoring_file, model, fitted.sites, trait, genome_build)
    tested = predict(model, new)
    accuracy = measure_accuracy(tested, model.binary_, np.random.default_rng(seeds("accuracy")))
    return {
        "predictions": pd.concat([predict(model, known), tested]),
        "tables": {"accuracy": accuracy, "risk_calibration": calibration(tested)},
    }


def score_cohort(cohort: Cohort, scoring_files: list[Path], names: list[dict[str, str]]) -> Outputs:
    scores, counts = [], []
    for name, path in zip(names, scoring_files, strict=True):
        scored = scoring.score_cohort(path, cohort)
        scores.append(cohort.people[["sample"]].assign(**name, score=scored.scores))
        counts.append(name | scored.counts)
    return {"scores": pd.concat(scores), "alignment": pd.DataFrame(counts)}
