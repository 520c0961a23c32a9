"""The few metrics that a reader should see first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Line:
    check: str
    metric: str
    label: str
    good: str
    figure: str
    better: str = ""
    """`lower` or `higher` if going past the real value on that side is no fault."""


LINES = (
    Line("pca", "wasserstein", "PCA distance", "as low as real", "pca", "lower"),
    Line("pca", "clusters_present", "PCA clusters present", "1", "pca", "higher"),
    Line("frequencies", "sites_present", "Share of sites generated", "1", "allele_frequencies"),
    Line(
        "frequencies", "correlation", "Allele frequency r", "near 1", "allele_frequencies", "higher"
    ),
    Line(
        "frequencies",
        "sites_lost",
        "Share of sites lost",
        "as low as real",
        "allele_frequencies",
        "lower",
    ),
    Line("ld", "r2_ratio_0_10kb", "LD within 10 kb, against real", "near 1", "ld_decay"),
    Line("ld", "r2_ratio_100_500kb", "LD at 100-500 kb, against real", "near 1", "ld_decay"),
    Line(
        "ld",
        "r2_ratio_between_chromosomes",
        "LD between chromosomes, against real",
        "near 1",
        "ld_matrix",
    ),
    Line(
        "distances",
        "heterozygosity_ratio",
        "Heterozygosity, against real",
        "near 1",
        "pairwise_distances",
    ),
    Line("aats", "aa_truth", "AA_truth", "near 0.5", "aats"),
    Line("aats", "aa_syn", "AA_syn", "near 0.5", "aats"),
    Line("aats", "privacy_loss", "Privacy loss", "near 0", "aats", "lower"),
    Line(
        "imputation",
        "gain_recovered",
        "Imputation gain recovered",
        "near 1",
        "imputation",
        "higher",
    ),
    Line("selection", "pbs_correlation", "PBS r", "near 1", "selection", "higher"),
    Line("selection", "xpehh_correlation", "XP-EHH r", "near 1", "selection", "higher"),
    Line(
        "painting", "segment_length_ratio", "Painted segments, against real", "near 1", "painting"
    ),
)


@dataclass(frozen=True)
class Cell:
    value: float
    low: float
    high: float
    real: float
    like_real: bool | None


def scorecard(metrics: pd.DataFrame, models: Sequence[str]) -> list[tuple[Line, list[Cell | None]]]:
    """A cell for each model on each line that the run could measure."""
    measured = metrics.dropna(subset="value").set_index(["check", "metric", "model"])
    rows = measured[["value", "low", "high", "real"]].to_dict("index")
    card = []
    for line in LINES:
        found = [rows.get((line.check, line.metric, model)) for model in models]
        if any(found):
            card.append((line, [_cell(line, *row.values()) if row else None for row in found]))
    return card


def _cell(line: Line, value: float, low: float, high: float, real: float) -> Cell:
    # The real value is as uncertain as the model's, which widens their difference by root 2.
    margin, gap = math.sqrt(2) * max(high - value, value - low), value - real
    excess = {"lower": gap, "higher": -gap}.get(line.better, abs(gap))
    # A low privacy loss is no sign of safety, so it never earns a tick.
    if math.isnan(margin + gap) or (line.metric == "privacy_loss" and excess <= margin):
        return Cell(value, low, high, real, None)
    return Cell(value, low, high, real, excess <= margin)
