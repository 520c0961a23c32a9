"""Run every check on one model's genomes."""

from collections.abc import Callable, Collection

import pandas as pd

from hapsmith.checks.aats import check_aats
from hapsmith.checks.comparison import Comparison
from hapsmith.checks.distances import check_distances
from hapsmith.checks.frequencies import check_frequencies
from hapsmith.checks.ld import check_ld
from hapsmith.checks.pca import check_pca
from hapsmith.core.findings import Findings, as_tables

CHECKS: dict[str, Callable[[Comparison], Findings]] = {
    "pca": check_pca,
    "frequencies": check_frequencies,
    "ld": check_ld,
    "distances": check_distances,
    "aats": check_aats,
}
NEED_PHASE = ("distances", "aats")


def audit(comparison: Comparison, skipped: Collection[str] = ()) -> dict[str, pd.DataFrame]:
    """The table `metrics`, and the table behind each figure."""
    if not len(comparison.sites):
        nothing = {
            "check": "frequencies",
            "metric": "sites_present",
            "value": 0,
            "low": 0,
            "high": 0,
        }
        return {"metrics": pd.DataFrame([nothing | {"real": 1}])}
    tables = as_tables(
        {name: check(comparison) for name, check in CHECKS.items() if name not in skipped}
    )
    # Genomes without rare sites, say, have no correlation at those.
    return tables | {"metrics": tables["metrics"].dropna(subset="value")}
