"""Phase the cohort with Beagle."""

from hapsmith.cohort.beagle import Beagle
from hapsmith.cohort.cohort import Cohort
from hapsmith.pipeline.job import log, running

snakemake: object

with running(snakemake) as job:
    beagle = Beagle(**job.params["beagle"], threads=job.threads, memory_mb=job.memory_mb)
    cohort = Cohort.load(job.input["store"])
    phased = beagle.phase(cohort, job.seed("phase"))
    phased.save(job.output["store"])
    log.info("phased %s of %s sites", f"{len(phased.sites):,}", f"{len(cohort.sites):,}")
