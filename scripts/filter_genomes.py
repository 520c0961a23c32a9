"""Cut one model's genomes down to exactly what it would release."""

import numpy as np

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.sheets import read_snp_list
from hapsmith.cohort.split import load_sets
from hapsmith.pipeline.job import running
from hapsmith.release.candidate import candidate
from hapsmith.release.site_filter import SiteFilter

snakemake: object

with running(snakemake) as job:
    sets = list(load_sets(job.input).values())
    public = read_snp_list(job.input["public_sites"]) if "public_sites" in job.input else None
    site_filter = SiteFilter.for_model(job.params["kind"], job.params["options"], sets, public)
    listed = site_filter.draw(sets[0].alleles, np.random.default_rng(job.noise_seed("sites")))
    candidate(Cohort.load(job.input["artificial"]), sets[0], listed).save(job.output["candidate"])
