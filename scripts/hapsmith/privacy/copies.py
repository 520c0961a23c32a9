"""Artificial people who are copies or relatives of a donor. Every pair is compared."""

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from hapsmith.core.arrays import Flags, evenly_spaced
from hapsmith.core.bits import BitMatrix
from hapsmith.release.limits import NEAR_COPY
from hapsmith.stats.kinship import dosage_planes, kinship_sites, related_pairs, relative_threshold
from hapsmith.stats.nearest import NearestSearch

TYPICAL_ROWS = 2500


def count_copies(release: BitMatrix, donors: BitMatrix, held_out: BitMatrix) -> pd.DataFrame:
    """Each kind of likeness among artificial and held-out people, and the p-value of any excess."""
    found: dict[str, tuple[Flags, Flags]] = {}
    for unit, as_rows in (("people", dosage_planes), ("haplotypes", BitMatrix.transpose)):
        search, strangers = NearestSearch(as_rows(donors)), as_rows(held_out)
        typical = strangers[evenly_spaced(strangers.rows, TYPICAL_ROWS)]
        near = NEAR_COPY * float(np.median(search.find(typical).distances))
        ours, real = (search.find(rows, near).distances for rows in (as_rows(release), strangers))
        found[f"exact copies of {unit}"] = ours == 0, real == 0
        found[f"near copies of {unit}"] = ours <= near, real <= near
    sites = kinship_sites(donors)
    originals = dosage_planes(donors[sites])
    if threshold := relative_threshold(originals):

        def related(alleles: BitMatrix) -> Flags:
            pairs = related_pairs(dosage_planes(alleles[sites]), originals, threshold)
            return np.isin(np.arange(alleles.columns // 2), pairs[:, 0])

        found["relatives"] = related(release), related(held_out)
    return pd.DataFrame(_row(likeness, *flags) for likeness, flags in found.items())


def _row(likeness: str, ours: Flags, real: Flags) -> dict[str, object]:
    table = [[flags.sum(), (~flags).sum()] for flags in (ours, real)]
    return {
        "likeness": likeness,
        "count": ours.sum(),
        "of": len(ours),
        "real_count": real.sum(),
        "real_of": len(real),
        "p_value": fisher_exact(table, alternative="greater").pvalue,
    }
