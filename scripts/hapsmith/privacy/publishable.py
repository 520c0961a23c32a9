"""Exactly what a model would release: the attacks see this, and release/ holds it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hapsmith.arrays import Flags
from hapsmith.bits import BitMatrix, chunks
from hapsmith.cohort.align import match_sites
from hapsmith.cohort.cohort import Cohort, artificial_cohort, rsids
from hapsmith.cohort.kinship import dosage_planes
from hapsmith.generators.site_list import draw_site_list

FEWEST_CARRIERS = 10
SITE_LIST_COUNT = 20
SMALLEST_NAMED_GROUP = 30


def publishable(
    genomes: Cohort,
    donors: Cohort,
    rng: np.random.Generator,
    *,
    has_site_list: bool = False,
    public_sites: pd.DataFrame | None = None,
) -> Cohort:
    """The genomes under new names, without rare sites and without small groups' labels."""
    rows = match_sites(genomes.sites, donors.sites)[1]
    runs = chunks(donors.alleles.rows, donors.alleles.columns)
    safe = np.concatenate([_carried_widely(donors.alleles[run]) for run in runs])[rows]
    if not has_site_list:
        # A sharp floor would tell who lifts a site over it.
        safe &= np.isin(rows, draw_site_list(donors.alleles, SITE_LIST_COUNT, rng))
    if public_sites is not None:
        safe[match_sites(genomes.sites, public_sites)[0]] = True
    kept = genomes.take_sites(safe)
    # A site's ID is free text from the user's file, so only dbSNP's are passed on.
    plain = rsids(kept.sites).fillna(".")
    renamed = artificial_cohort(kept.sites.assign(id=plain), kept.alleles)
    labels = public_labels(genomes.people, donors.people)
    return replace(renamed, people=renamed.people.assign(population=labels))


def public_labels(people: pd.DataFrame, donors: pd.DataFrame) -> "pd.Series[str]":
    """Each person's population, or else the super-population, or none.

    Every label covers donors enough, the fallbacks included: a small group that alone lacked a
    label would stand out as much as one that had its own.
    """
    released = donors["population"]
    for fallback in (donors["super_population"], pd.Series("", index=donors.index)):
        for broad in fallback.unique():
            inside = fallback == broad
            for label in released[inside].value_counts().index[::-1]:
                own, pooled = inside & (released == label), (inside & (released == broad)).sum()
                if own.sum() < SMALLEST_NAMED_GROUP or 0 < pooled < SMALLEST_NAMED_GROUP:
                    released = released.mask(own, broad)
    by_population = released.groupby(donors["population"]).first()
    return people["population"].map(by_population).fillna("").astype(str)


def _carried_widely(donors: BitMatrix) -> Flags:
    people, sites = donors.columns // 2, donors.rows
    with_any, with_two = np.split(dosage_planes(donors).transpose().row_sums(), 2)
    return np.minimum(with_any[:sites], people - with_two[:sites]) >= FEWEST_CARRIERS
