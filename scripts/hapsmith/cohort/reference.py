"""A public panel, brought onto the cohort's sites and cleared of the cohort's people."""

import logging

import numpy as np

from hapsmith.cohort.align import align_or_refuse, match_sites
from hapsmith.cohort.cohort import MISSING, Cohort
from hapsmith.core.arrays import Flags, evenly_spaced
from hapsmith.core.bits import hamming_distances
from hapsmith.core.errors import InputError
from hapsmith.stats.kinship import dosage_planes
from hapsmith.stats.nearest import nearest

log = logging.getLogger(__name__)

COMPARED_SITES, TYPICAL_PEOPLE = 5000, 200
# Two genotypings of one person differ by less than this share of what two people do.
SAME_PERSON = 0.03


def prepare_reference(panel: Cohort, cohort: Cohort, source: str) -> Cohort:
    if panel.unphased:
        raise InputError(f"The reference {source} has unphased genotypes, first {panel.unphased}.")
    panel = align_or_refuse(panel, cohort.sites, source)
    named = panel.people["sample"].isin(cohort.people["sample"]).to_numpy()
    shared = named | same_genotypes(panel, cohort)
    log.info("leaving out %d people who are in the cohort too, by name or genotype", shared.sum())
    if (~shared).sum() < 2:
        raise InputError(
            f"Everyone in the reference {source} is in the cohort too. Set cohort.populations and "
            "reference.populations to different ones."
        )
    return panel.take_people(~shared)


def same_genotypes(panel: Cohort, cohort: Cohort) -> Flags:
    """Which of the panel's people are in the cohort. It has the cohort's sites and alleles."""
    common = np.flatnonzero(panel.alleles.is_common())
    if not len(common):
        return np.zeros(len(panel.people), bool)
    rows = common[evenly_spaced(len(common), COMPARED_SITES)]
    theirs = dosage_planes(panel.alleles[rows])
    own_rows = match_sites(panel.sites.iloc[rows], cohort.sites)[1]
    closest = nearest(theirs, dosage_planes(cohort.alleles[own_rows])).rows
    ours = cohort.genotypes(own_rows, closest)
    differences = (np.abs(ours - panel.genotypes(rows)) * (ours != MISSING)).sum(axis=1)
    some = theirs[evenly_spaced(theirs.rows, TYPICAL_PEOPLE)].words
    return differences < SAME_PERSON * np.median(hamming_distances(some, some))
