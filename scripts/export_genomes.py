"""Write a model's genomes in another format."""

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.hapt import write_hapt
from hapsmith.cohort.plink import write_pgen
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    genomes = Cohort.load(job.input["artificial"])
    if "pgen" in job.output:
        write_pgen(genomes, job.output["pgen"])
    else:
        write_hapt(genomes, job.output["hapt"], job.output["legend"])
