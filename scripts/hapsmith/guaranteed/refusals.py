"""Looks at the donors that can only stop a run: where what is taken as given is plainly untrue."""

import numpy as np

from hapsmith.cohort.align import align
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.reference import same_genotypes
from hapsmith.core.arrays import evenly_spaced
from hapsmith.core.errors import InputError
from hapsmith.guaranteed.model import GuaranteedModel
from hapsmith.guaranteed.panel import Panel
from hapsmith.guaranteed.sites import locate

MOST_SHARED, FEWEST_COMPARED, MOST_COMPARED = 0.5, 50, 50_000
ONE_DONORS_COPIES = 2


def refuse_donors_as_panel(cohort: Cohort, panel: Panel) -> None:
    """A cohort may include public people, but a panel that is mostly donors was cut from it."""
    first = next(iter(panel.chromosomes.values()))
    first = align(first.take_sites(evenly_spaced(len(first.sites), MOST_COMPARED)), cohort.sites)
    if first.alleles.is_common().sum() < FEWEST_COMPARED:
        return
    if (shared := same_genotypes(first, cohort)).mean() > MOST_SHARED:
        raise InputError(
            f"{shared.sum():,} of the public panel's {len(shared):,} people are donors. The "
            "release copies the panel's haplotypes, so they must be public already."
        )


def refuse_own_rows(cohort: Cohort, panel: Panel, model: GuaranteedModel) -> None:
    """A list cannot be taken as given if it has only sites that vary, and some by one donor."""
    if not model.list_is_given:
        return
    copies = cohort.alleles.row_sums()
    called = len(cohort.people) - (cohort.missing.row_sums() if cohort.missing else 0)
    minor = np.minimum(copies, 2 * called - copies)
    own = 0
    for key, rows in model.sites.groupby("key")["row"] if minor.all() else ():
        where = locate(panel.chromosomes[str(key)].sites.iloc[rows], cohort.sites)[0]
        own += int((minor[where.rows] <= ONE_DONORS_COPIES).sum())
    if own:
        raise InputError(
            f"The cohort's file has only sites that vary, and {own:,} of them seem to be there for "
            "one donor, whom they would give away. Name the sites that were typed or targeted in "
            "release.public_sites, or use a file that keeps the sites that do not vary."
        )
