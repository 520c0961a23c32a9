"""Assign each person to the training, validation or test set."""

import numpy as np

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.kinship import join_relatives
from hapsmith.cohort.sheets import read_people_list
from hapsmith.cohort.split import family_codes, split_people
from hapsmith.pipeline.job import log, running
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job:
    cohort = Cohort.load(job.input["store"])
    people, families = cohort.people, join_relatives(cohort)
    if families is None:
        log.info("too few independent sites to find relatives: declare them in the sample sheet")
    else:
        log.info(
            "%d undeclared links of kinship", family_codes(people).nunique() - families.nunique()
        )
        people = people.assign(family=families)
    fixed = job.input.get("test_samples")
    sets = split_people(
        people,
        **job.params["shares"],
        rng=np.random.default_rng(job.seed("split")),
        test_samples=read_people_list(fixed, set(people["sample"])) if fixed else None,
    )
    write_table(people[["sample"]].assign(set=sets), job.output["split"])
    write_table(people[["sample"]].assign(family=family_codes(people)), job.output["families"])
    log.info("; ".join(f"{name}: {count:,}" for name, count in sets.value_counts().items()))
