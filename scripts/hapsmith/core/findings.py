"""What a check or an application finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

METRIC_COLUMNS = ["metric", "value", "low", "high", "real"]


@dataclass(frozen=True)
class Findings:
    metrics: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=METRIC_COLUMNS))
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The table behind each figure, by the figure's name."""


def as_tables(findings: Mapping[str, Findings]) -> dict[str, pd.DataFrame]:
    """The table `metrics`, with each one's name as its check, and the figures' tables."""
    if not findings:
        return {}
    metrics = pd.concat({name: found.metrics for name, found in findings.items()}, names=["check"])
    tables = {name: table for found in findings.values() for name, table in found.tables.items()}
    return {"metrics": metrics.reset_index(level=0).reset_index(drop=True), **tables}
