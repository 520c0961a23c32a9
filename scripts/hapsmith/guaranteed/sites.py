"""The panel's sites at which the donors are measured, and where the cohort has them.

That the cohort's file has a row is itself a fact about the donors: it may be there for one
carrier. So it is taken as given only at sites where every ancestry of the panel predicts dozens of
copies of both alleles. Where that holds of REF alone, no row and a row without a carrier must come
to the same: there, only ALT alleles are counted. Other sites are not measured.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from hapsmith.cohort.align import LEAST_SHARED, is_ambiguous, match_sites, on_other_strand
from hapsmith.cohort.cohort import Cohort
from hapsmith.core.arrays import Flags, Floats, Integers, evenly_spaced
from hapsmith.core.bits import BitMatrix
from hapsmith.core.errors import InputError
from hapsmith.guaranteed.panel import Panel, Populations
from hapsmith.privacy.donors import NO_ROW

COPIES, LOWEST_GIVEN, HIGHEST_GIVEN = 36, 0.05, 0.2
"""A given site has this many predicted copies, within these limits on its frequency."""
LOWEST_MEASURED = 0.003
NEARLY_ALL = 0.9
MOST_UNLIKE = 0.01
"""With more of its sites flipped or swapped, a file's strand or REF cannot be relied on."""
MOST_SITES = 1_000_000


@dataclass(frozen=True)
class Measured:
    sites: pd.DataFrame
    """`key`, `row` and `pos` in the panel, and whether each is `given`."""
    alleles: BitMatrix
    """The panel's."""
    coverage: float
    """The share of the panel's given sites that the cohort has."""
    knows_ref: bool
    """Whether it has them as the panel does. In a .bed, REF is often just the commoner allele."""

    def __getitem__(self, rows: Integers | slice) -> Self:
        sites = self.sites.iloc[rows].reset_index(drop=True)
        return replace(self, sites=sites, alleles=self.alleles[rows])


@dataclass(frozen=True)
class Rows:
    """Where the cohort has the measured sites. Only queries may use it."""

    rows: Integers
    swapped: Flags

    def __getitem__(self, rows: Integers | slice) -> Self:
        return type(self)(self.rows[rows], self.swapped[rows])


def choose_sites(
    panel: Panel, populations: Populations, donors: float, cohort_sites: pd.DataFrame
) -> tuple[Measured, Rows]:
    """`donors` is their noisy number. If the cohort has nearly all given sites, rarer ones join."""
    floor = np.clip(COPIES / (2 * donors), LOWEST_GIVEN, HIGHEST_GIVEN)
    table = pd.concat(
        _describe(key, chromosome, populations, floor, cohort_sites)
        for key, chromosome in panel.chromosomes.items()
    )
    given = table[table["given"]]
    typed = given[given["theirs"] != NO_ROW]
    _refuse_strangers(len(typed), len(given), len(cohort_sites))
    coverage = len(typed) / given["key"].isin(typed["key"]).sum()
    one_strand = typed["flipped"].mean() <= MOST_UNLIKE
    knows_ref = one_strand and typed["swapped"].mean() <= MOST_UNLIKE
    wanted = np.where(table["given"], table["theirs"] != NO_ROW, coverage >= NEARLY_ALL)
    table = table[wanted & table["key"].isin(typed["key"]) & (one_strand | ~table["ambiguous"])]
    table = table.iloc[evenly_spaced(len(table), MOST_SITES)].reset_index(drop=True)
    alleles = BitMatrix.stack(
        panel.chromosomes[str(key)].alleles[rows.to_numpy()]
        for key, rows in table.groupby("key", sort=False)["row"]
    )
    measured = Measured(table[["key", "row", "pos", "given"]], alleles, coverage, bool(knows_ref))
    return measured, Rows(table["theirs"].to_numpy(), table["swapped"].to_numpy())


def locate(sites: pd.DataFrame, cohort_sites: pd.DataFrame) -> tuple[Rows, Flags]:
    """Each site's row, on either strand and with either allele first, and if it is flipped."""
    rows, swapped = np.full(len(sites), NO_ROW), np.zeros(len(sites), bool)
    flipped = swapped.copy()
    for is_flipped, strand in ((True, on_other_strand(sites)), (False, sites)):
        # Reversed, so that the first of two equal rows counts.
        ours, theirs, other_way = (found[::-1] for found in match_sites(strand, cohort_sites))
        rows[ours], swapped[ours], flipped[ours] = theirs, other_way, is_flipped
    return Rows(rows, swapped), flipped


def _describe(
    key: str, panel: Cohort, populations: Populations, floor: float, cohort_sites: pd.DataFrame
) -> pd.DataFrame:
    """A chromosome's sites that could be measured."""
    frequencies: Floats = populations.frequencies(panel.alleles) @ populations.pure.T
    highest, given = frequencies.max(axis=1), frequencies.min(axis=1) >= floor
    rows = np.flatnonzero((highest >= LOWEST_MEASURED) & (highest <= 1 - floor))
    sites = panel.sites.iloc[rows].reset_index(drop=True)
    where, flipped = locate(sites, cohort_sites)
    return sites[["pos"]].assign(
        key=key,
        row=rows,
        given=given[rows],
        theirs=where.rows,
        swapped=where.swapped,
        flipped=flipped,
        ambiguous=is_ambiguous(sites),
    )


def _refuse_strangers(found: int, common: int, rows: int) -> None:
    if not common:
        raise InputError(
            "The public panel has no site that is common in each of its ancestries, so nothing "
            "can be measured. Give it a longer region."
        )
    if found < LEAST_SHARED * min(common, rows):
        raise InputError(
            f"The cohort has {found:,} of the public panel's {common:,} common sites, by position "
            "and alleles. They seem to be on different genome builds, or in different regions. "
            "1000g-30x is on GRCh38, and 1000g-phase3 on GRCh37."
        )
