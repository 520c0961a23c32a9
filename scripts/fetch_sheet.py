"""Download a public cohort's sample sheet."""

from hapsmith.cohort.fetch import download
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    download(job.params["url"], job.output["samples"])
