"""Match another cohort's sites to ours, by position and alleles."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hapsmith.arrays import Flags, Integers
from hapsmith.bits import BitMatrix
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.regions import chromosome_key


def match_sites(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[Integers, Integers, Flags]:
    """The rows that hold the same SNP, in our order, and whether they have REF and ALT swapped."""
    keyed = [
        sites[["pos", "ref", "alt"]].assign(
            key=sites["chrom"].map(chromosome_key), row=np.arange(len(sites))
        )
        for sites in (ours, theirs)
    ]
    both = keyed[0].merge(keyed[1], on=["key", "pos"], suffixes=("", "_theirs"))
    same = (both["ref"] == both["ref_theirs"]) & (both["alt"] == both["alt_theirs"])
    swapped = (both["ref"] == both["alt_theirs"]) & (both["alt"] == both["ref_theirs"])
    kept = (same | swapped).to_numpy()
    return (
        both["row"].to_numpy()[kept],
        both["row_theirs"].to_numpy()[kept],
        swapped.to_numpy()[kept],
    )


def align(other: Cohort, sites: pd.DataFrame) -> Cohort:
    """`other` at those of `sites` where it has no missing call, with our REF and ALT."""
    other = other.complete()
    ours, theirs, swapped = match_sites(sites, other.sites)
    words = other.alleles[theirs].words
    words[swapped] ^= other.alleles.mask(np.arange(other.alleles.columns))
    alleles = BitMatrix(words, other.alleles.columns)
    return replace(other, sites=sites.iloc[ours].reset_index(drop=True), alleles=alleles)
