"""Rows of release_decision.tsv for a decision that takes no attack."""

from collections.abc import Mapping

import pandas as pd

COLUMNS = [
    "model",
    "verdict",
    "released",
    "reason",
    "remedy",
    "sites",
    "people",
    "usefulness",
    "usefulness_low",
    "usefulness_high",
    "shadows",
    "attack",
    "auc",
    "auc_low",
    "auc_bound",
    "tpr",
    "phenotypes",
    "phenotypes_reason",
    "phenotypes_auc_bound",
    "attempt",
]


def stated(rows: Mapping[str, Mapping[str, object]]) -> pd.DataFrame:
    """Each model's row has the audit's columns, empty where it gives nothing."""
    whole = [
        {"model": model, "released": False, "shadows": False, **row} for model, row in rows.items()
    ]
    return pd.DataFrame(whole, columns=COLUMNS)
