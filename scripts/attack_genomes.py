"""Attack exactly what one model would release."""

import logging

import numpy as np

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.cohort.sheets import read_people_list, read_snp_list
from hapsmith.cohort.split import load_sets
from hapsmith.generators.forest.model import Forest
from hapsmith.pipeline.job import running
from hapsmith.privacy.audit import Roles, audit_privacy
from hapsmith.privacy.publishable import publishable
from hapsmith.privacy.usefulness import taught_by_donors
from hapsmith.tables import read_table
from hapsmith.uses.traits import Traits

snakemake: object

with running(snakemake) as job:
    logging.getLogger("hapsmith.generators").setLevel(logging.WARNING)
    train, validation, test = load_sets(job.input).values()
    roles = Roles(members=train, panel=validation, others=test)
    if job.params["kind"] == "external":
        declared = job.input.get("training_samples")
        known = set(roles.members.people["sample"])
        roles = roles.as_declared(read_people_list(declared, known) if declared else None)
    genomes = Cohort.load(job.input["artificial"])
    if job.params["control"]:
        genomes, roles = (
            genomes.take_sites(roles.control_sites),
            roles.at_sites(roles.control_sites),
        )
    else:
        public = read_snp_list(job.input["public_sites"]) if "public_sites" in job.input else None
        rng, own_list = np.random.default_rng(job.seed("sites")), job.params["kind"] == "forest"
        genomes = publishable(
            genomes, roles.members, rng, has_site_list=own_list, public_sites=public
        )
    genomes.save(job.output["candidate"])
    taught = taught_by_donors(Forest.load(job.input["open_forest"]), roles.panel.alleles)
    phenotypes = None
    if "drawn" in job.input:
        traits = Traits(Phenotypes.read(job.input["phenotypes"]), **job.params["traits"])
        phenotypes = read_table(job.input["drawn"], ["sample"]), traits
    job.write_tables(audit_privacy(genomes, roles, taught, job.seed("attacks"), phenotypes))
