"""Exactly what a model would release: the attacks see this, and release/ holds it."""

from collections.abc import Set
from dataclasses import replace

import numpy as np
import pandas as pd

from hapsmith.arrays import Flags
from hapsmith.cohort.align import match_sites
from hapsmith.cohort.cohort import Cohort, artificial_cohort
from hapsmith.cohort.kinship import dosage_planes
from hapsmith.cohort.regions import chromosome_key
from hapsmith.generators.site_list import draw_site_list

FEWEST_CARRIERS = 10
SITE_LIST_COUNT = 20
SMALLEST_NAMED_GROUP = 30


def publishable(
    genomes: Cohort, donors: Cohort, public_sites: Set[tuple[str, int]], rng: np.random.Generator
) -> Cohort:
    """The genomes under new names, without rare sites and without small groups' labels."""
    rows = match_sites(genomes.sites, donors.sites)[1]
    safe = _carried_widely(donors)[rows]
    if len(rows) == len(donors.sites):
        # The model chose no list of its own, and a sharp floor would tell who lifts a site over it.
        safe &= np.isin(rows, draw_site_list(donors.alleles, SITE_LIST_COUNT, rng))
    if public_sites:
        places = zip(genomes.sites["chrom"].map(chromosome_key), genomes.sites["pos"], strict=True)
        safe |= np.array([place in public_sites for place in places], bool)
    kept = genomes.take_sites(safe)
    # A site's ID is free text from the user's file, so only dbSNP's are passed on.
    plain = kept.sites["id"].where(kept.sites["id"].str.fullmatch(r"rs\d+"), ".")
    renamed = artificial_cohort(kept.sites.assign(id=plain), kept.alleles)
    labels = public_labels(genomes.people, donors.people)
    return replace(renamed, people=renamed.people.assign(population=labels))


def public_labels(people: pd.DataFrame, donors: pd.DataFrame) -> "pd.Series[str]":
    """Each person's population if it has donors enough, or else the super-population, or none."""
    labels = pd.Series("", index=people.index)
    for column in ("super_population", "population"):
        sizes = people[column].map(donors[column].value_counts())
        labels = labels.mask(
            (sizes >= SMALLEST_NAMED_GROUP) & (people[column] != ""), people[column]
        )
    return labels


def _carried_widely(donors: Cohort) -> Flags:
    people, sites = len(donors.people), len(donors.sites)
    with_any, with_two = np.split(dosage_planes(donors.alleles).transpose().row_sums(), 2)
    return np.minimum(with_any[:sites], people - with_two[:sites]) >= FEWEST_CARRIERS
