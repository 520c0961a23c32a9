"""Assign each person to the training, validation or test set."""

import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.kinship import join_relatives
from hapsmith.cohort.sheets import read_people_list
from hapsmith.cohort.split import family_codes, split_people
from hapsmith.pipeline.job import log, running
from hapsmith.tables import write_table

snakemake: object

with running(snakemake) as job:
    cohort = Cohort.load(job.input["store"])
    people, (families, threshold) = cohort.people, join_relatives(cohort)
    if families is None:
        log.info("too few independent sites to find relatives: the audit will allow for them")
    else:
        log.info(
            "%d undeclared links of kinship", family_codes(people).nunique() - families.nunique()
        )
        people = people.assign(family=families)
    fixed = job.input.get("test_samples")
    sets = split_people(
        people,
        **job.params["shares"],
        seed=job.seed("split"),
        test_samples=read_people_list(fixed, set(people["sample"])) if fixed else None,
    )
    write_table(people[["sample"]].assign(set=sets), job.output["split"])
    write_table(people[["sample"]].assign(family=family_codes(people)), job.output["families"])
    searched = {"searched": [families is not None], "kinship_threshold": threshold}
    write_table(
        pd.DataFrame(searched).astype({"kinship_threshold": float}), job.output["relatives"]
    )
    log.info("; ".join(f"{name}: {count:,}" for name, count in sets.value_counts().items()))
