"""Draw artificial people from a fitted model."""

from hapsmith.cohort.cohort import Cohort, artificial_cohort
from hapsmith.cohort.vcf import write_vcf
from hapsmith.generators import generator_class
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    train = Cohort.load(job.input["train"])
    model = generator_class(job.params["kind"]).load(job.input["model"])
    alleles = model.sample(job.params["people"] or len(train.people), job.seed("sample", job.model))
    genomes = artificial_cohort(train.sites, alleles)
    notes = [f"Artificial genomes from a model of kind {model.kind}."]
    if model.reason_to_withhold:
        notes.append(f"Never publish these genomes: {model.reason_to_withhold}.")
    genomes.save(job.output["store"])
    write_vcf(genomes, job.output["vcf"], notes)
