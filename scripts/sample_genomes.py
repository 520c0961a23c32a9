"""Draw artificial people from a fitted model."""

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.sheets import write_sheet
from hapsmith.cohort.vcf import NOT_CLEARED, write_vcf
from hapsmith.generators import load_model
from hapsmith.generators.cohorts import draw_genomes
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    train = Cohort.load(job.input["train"])
    model = load_model(job.input["model"])
    people = job.params["people"]
    genomes = draw_genomes(model, train, people, job.noise_seed("sample", people))
    notes = [NOT_CLEARED, f"Artificial genomes from a model of kind {job.params['kind']}."]
    if model.reason_to_withhold:
        notes.append(f"Never publish these genomes: {model.reason_to_withhold}.")
    genomes.save(job.output["store"])
    write_sheet(genomes.people, job.output["samples"])
    write_vcf(genomes, job.output["vcf"], notes)
