"""Bring in genomes that another tool made."""

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.external import read_external
from hapsmith.cohort.vcf import NOT_CLEARED, write_vcf
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    sites = Cohort.load(job.input["train"]).sites
    genomes = read_external(job.input["genotypes"], job.input.get("legend"), sites)
    genomes.save(job.output["store"])
    write_vcf(
        genomes,
        job.output["vcf"],
        [NOT_CLEARED, "Genomes from another tool, at the cohort's sites."],
    )
