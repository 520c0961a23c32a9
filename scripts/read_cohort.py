"""Read the cohort's files into the packed store."""

from hapsmith.cohort.read import read_cohort
from hapsmith.pipeline.job import log, running
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job:
    cohort, summary = read_cohort(**(job.input | job.params["options"]))
    cohort.save(job.output["store"])
    write_table(summary, job.output["summary"])
    sites = cohort.sites[["chrom", "pos", "ref", "alt"]].assign(alt_count=cohort.alleles.row_sums())
    write_table(sites[cohort.is_complete()], job.output["sites"])
    log.info("; ".join(f"{item}: {count:,}" for item, count in summary.itertuples(index=False)))
