"""Decide, and fill release/ only if a model passed."""

from hapsmith.cohort.cohort import Cohort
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
            genomes, metrics = Cohort.load(candidate), read_table(job.input["metrics"])
            write_release(
                job.output["release"], genomes, decisions, evidence, plan["descriptions"], metrics
            )
    write_table(decisions, job.output["decision"])
