"""The one adapter: it hands a Snakemake job to its step."""

from hapsmith.pipeline.job import run_job

snakemake: object

run_job(snakemake)
