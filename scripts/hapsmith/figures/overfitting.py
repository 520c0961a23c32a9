"""Figures of AATS."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hapsmith.figures.style import REAL, Colours, each_model, error_bars, legend, panels, title

HEADINGS = {
    "aa_truth": "AA_truth",
    "aa_syn": "AA_syn",
    "aats": "AATS, their mean",
    "privacy_loss": "Privacy loss",
}
PATTERNS = {
    "TT": "Real, nearest real",
    "TS": "Real, nearest artificial",
    "ST": "Artificial, nearest real",
    "SS": "Artificial, nearest artificial",
}


def aats(table: pd.DataFrame, colours: Colours) -> Figure:
    figure, axes = panels(len(HEADINGS), width=2.1, height=1.2 + 0.3 * len(colours), sharey=True)
    for ax, (metric, heading) in zip(axes, HEADINGS.items(), strict=True):
        own = table[table["metric"] == metric]
        models = list(each_model(own, colours))
        ideal = 0 if metric == "privacy_loss" else 0.5
        ax.axvline(ideal, color="black", linewidth=0.6, linestyle=":", label="ideal")
        for at, (_, colour, rows) in enumerate(models):
            ax.errorbar(rows["value"], at, xerr=error_bars(rows), fmt="o", color=colour)
            ax.plot(rows["real"], at, "|", color=REAL, markersize=14, label="real people")
        ax.set_yticks(range(len(models)), [model for model, _, _ in models])
        ax.set(title=heading, ylim=(len(models) - 0.5, -0.5))
        ax.set_xlim(
            (-0.03, 1.03) if ideal else (min(-0.1, own["low"].min()), max(0.2, own["high"].max()))
        )
    legend(figure, axes[0])
    return figure


def neighbours(table: pd.DataFrame, colours: Colours) -> Figure:
    figure, axes = panels(len(PATTERNS), width=2.4, sharey=True)
    depths = np.arange(1, 5)
    for ax, (pattern, heading) in zip(axes, PATTERNS.items(), strict=True):
        names = [pattern[0] + pattern[1] * depth for depth in depths.tolist()]
        ax.plot(depths, 0.5**depths, ":", color="black", linewidth=0.8, label="ideal")
        for model, colour, rows in each_model(table, colours):
            own = rows.set_index("metric").loc[names]
            ax.plot(depths, own["value"], "o-", color=colour, markersize=3, label=model)
            ax.fill_between(depths, own["low"], own["high"], color=colour, alpha=0.2, linewidth=0)
        ax.plot(depths, own["real"], "_", color=REAL, markersize=12, label="real people")
        ax.set_xticks(depths, names, fontsize=8)
        ax.set(title=heading, ylim=(-0.02, 1.02))
    axes[0].set_ylabel("share of haplotypes")
    legend(figure, axes[0])
    return figure


def training(table: pd.DataFrame, colours: Colours) -> Figure:
    models = list(each_model(table, colours))
    figure, axes = panels(len(models), columns=3, width=3.6, sharey=True)
    for ax, (model, colour, rows) in zip(axes, models, strict=True):
        for people, shade in (("train", "#AAAAAA"), ("validation", colour)):
            for side, line in (("truth", "o-"), ("syn", "s--")):
                if (column := f"aa_{side}_{people}") in rows:
                    label = f"AA_{side}, {people}"
                    ax.plot(
                        rows["epoch"], rows[column], line, color=shade, markersize=2.5, label=label
                    )
        ax.axhline(0.5, color="black", linewidth=0.6, linestyle=":", label="ideal")
        ax.axvline(
            rows.loc[rows["kept"], "epoch"].iloc[0], color="black", linewidth=0.8, label="kept"
        )
        ax.set(xlabel="epoch", ylim=(-0.02, 1.02))
        title(ax, model, colour)
    axes[0].set_ylabel("adversarial accuracy")
    legend(figure, axes[0])
    return figure
