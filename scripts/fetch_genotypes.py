"""Download the regions and people asked for."""

from hapsmith.cohort.fetch import fetch_genotypes, samples_to_fetch
from hapsmith.cohort.regions import parse_regions
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    samples = samples_to_fetch(job.input.get("samples"), job.params["populations"])
    regions = parse_regions(job.params["region"])
    fetch_genotypes(job.params["url"], regions, samples, job.output["genotypes"])
