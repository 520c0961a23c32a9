"""Impute, scan and paint: with the real people, or with a model's genomes and then compare."""

from hapsmith.cohort.beagle import Beagle
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.sheets import read_site_list
from hapsmith.findings import as_tables
from hapsmith.pipeline.job import running
from hapsmith.tables import gather_tables
from hapsmith.uses.applications import Applications
from hapsmith.uses.imputation import built_in

snakemake: object

with running(snakemake) as job:
    beagle = Beagle(**job.params["beagle"], threads=job.threads, memory_mb=job.memory_mb)
    applications = Applications(
        Cohort.load(job.input["reference"]),
        Cohort.load(job.input["train"]),
        Cohort.load(job.input["test"]),
        beagle.impute if job.params["uses"]["imputer"] == "beagle" else built_in,
        read_site_list(job.input["array_sites"]) if "array_sites" in job.input else None,
        job.params["uses"]["outgroups"],
    )
    if job.model:
        artificial, real = Cohort.load(job.input["artificial"]), gather_tables([job.input["real"]])
        job.write_tables(as_tables(applications.compare(artificial, real)))
    else:
        job.write_tables(applications.on_real_people())
