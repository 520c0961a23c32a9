"""Genomes that another tool made, brought onto the cohort's sites."""

import logging
from pathlib import Path

import pandas as pd

from hapsmith.cohort.align import align
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.read import read_cohort
from hapsmith.cohort.split import SMALLEST_SET
from hapsmith.errors import InputError

log = logging.getLogger(__name__)

# Below this share of the smaller site list, the two are likelier to be on different builds.
MIN_OVERLAP = 0.5


def read_external(genotypes: Path, legend: Path | None, sites: pd.DataFrame) -> Cohort:
    theirs, _ = read_cohort(genotypes, legend=legend)
    if theirs.unphased:
        raise InputError(f"{genotypes} has unphased genotypes, first {theirs.unphased}.")
    if len(theirs.people) < SMALLEST_SET:
        raise InputError(f"{genotypes} has one person, and the checks need {SMALLEST_SET}.")
    aligned = align(theirs, sites)
    shared = f"{genotypes} matches {len(aligned.sites):,} of the cohort's {len(sites):,} sites"
    if len(aligned.sites) < MIN_OVERLAP * min(len(sites), len(theirs.sites)):
        raise InputError(f"{shared} by position and alleles. Are both on the same genome build?")
    log.info(shared)
    return aligned
