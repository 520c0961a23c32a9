"""Attack exactly what one model would release."""

import logging

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.cohort.sheets import read_people_list
from hapsmith.cohort.split import load_sets
from hapsmith.generators.forest.model import Forest
from hapsmith.pipeline.job import running
from hapsmith.privacy.roles import Roles
from hapsmith.privacy.usefulness import taught_by_donors
from hapsmith.release.audit import audit_privacy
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
    genomes, is_copy = Cohort.load(job.input["artificial"]), job.params["kind"] == "copy"
    if job.params["control"]:
        genomes = (roles.members if is_copy else genomes).take_sites(roles.control_sites)
        roles = roles.at_sites(roles.control_sites)
    taught = taught_by_donors(Forest.load(job.input["open_forest"]), roles.panel.alleles)
    phenotypes = None
    if "phenotypes" in job.input:
        traits = Traits(Phenotypes.read(job.input["phenotypes"]), **job.params["traits"])
        drawn = traits.of(genomes) if is_copy else read_table(job.input["drawn"], ["sample"])
        phenotypes = drawn, traits
    job.write_tables(audit_privacy(genomes, roles, taught, job.seed("attacks"), phenotypes))
