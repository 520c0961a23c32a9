"""Decide, and fill release/ only if a model passed."""

import pandas as pd

from hapsmith.checks.comparison import Comparison
from hapsmith.checks.frequencies import check_frequencies
from hapsmith.checks.ld import check_ld
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import load_sets
from hapsmith.pipeline.job import running
from hapsmith.privacy.bundle import write_release
from hapsmith.privacy.decision import decide, gather_evidence
from hapsmith.tables import gather_tables, read_table, write_table

snakemake: object

with running(snakemake) as job:
    plan = job.params["plan"]
    evidence = gather_evidence(gather_tables(job.inputs("tables")))
    decisions = decide(evidence, plan["ladders"], plan["open_forest"], plan["copy"])
    job.output["release"].mkdir(exist_ok=True)
    for model, candidate in zip(plan["descriptions"], job.inputs("candidates"), strict=True):
        if model in set(decisions.loc[decisions["released"], "model"]):
            genomes = Cohort.load(candidate)
            comparison = Comparison.of(genomes, **load_sets(job.input), seed=job.seed("checks"))
            metrics = pd.concat(
                [check(comparison).metrics for check in (check_frequencies, check_ld)]
            )
            drawn = dict(zip(job.params["phenotyped"], job.inputs("drawn"), strict=False))
            phenotypes = read_table(drawn[model], ["sample"]) if drawn else None
            write_release(
                job.output["release"],
                genomes,
                decisions,
                evidence,
                plan["descriptions"],
                metrics,
                phenotypes,
            )
    write_table(decisions, job.output["decision"])
