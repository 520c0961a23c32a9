"""Publish the model that passed, or else leave no release."""

import pandas as pd

from hapsmith.checks.comparison import Comparison
from hapsmith.checks.frequencies import check_frequencies
from hapsmith.checks.ld import check_ld
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import load_sets
from hapsmith.pipeline.job import running
from hapsmith.release.bundle import Dossier, write_release
from hapsmith.release.evidence import gather_evidence
from hapsmith.release.folder import supersede
from hapsmith.tables import gather_tables, read_table

snakemake: object

with running(snakemake) as job:
    tables = gather_tables(job.inputs("tables"))
    decisions = tables["release_decision"]
    if not decisions["released"].any():
        supersede(job.results)
    for model in decisions.loc[decisions["released"], "model"]:
        place, drawn = job.params["models"].index(model), job.inputs("drawn")
        genomes = Cohort.load(job.inputs("candidates")[place])
        comparison = Comparison.of(genomes, **load_sets(job.input), seed=job.seed("checks"))
        dossier = Dossier(
            decisions,
            gather_evidence(tables)[model],
            job.params["descriptions"],
            pd.concat([check(comparison).metrics for check in (check_frequencies, check_ld)]),
            tables["relatives"]["kinship_threshold"].item(),
        )
        phenotypes = read_table(drawn[place], ["sample"]) if drawn else None
        job.record.kept.extend(map(str, write_release(job.results, genomes, phenotypes, dossier)))
    job.output["receipt"].write_text("".join(f"{name}\n" for name in job.record.kept), "utf-8")
