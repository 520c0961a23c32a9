"""Figures of the attacks and the guarantee."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from hapsmith.figures.style import Colours, each_model, legend, panels
from hapsmith.release.limits import MAX_AUC, MAX_TRUE_POSITIVE_RATE

MARKERS = {"pass": "o", "never released": "s"}


def tradeoff(table: pd.DataFrame, colours: Colours) -> Figure:
    figure, (ax,) = panels(1, width=6.8, height=4.2)
    ax.axvspan(0.4, MAX_AUC, color="#EEEEEE", linewidth=0)
    for model, colour, rows in each_model(table, colours):
        row = rows.iloc[0]
        ax.plot([row["auc_low"], row["auc_bound"]], [row["usefulness"]] * 2, color=colour)
        marker, size = ("*", 15) if row["released"] else (MARKERS.get(row["verdict"], "X"), 7)
        label = f"{model}: {'released' if row['released'] else row['verdict']}"
        label += ", with shadows" * bool(row["shadows"])
        ax.plot(row["auc"], row["usefulness"], marker, color=colour, markersize=size, label=label)
    ax.set(
        xlabel="AUC of the strongest attack (lower is safer)",
        ylabel="usefulness",
        xlim=(0.45, 1.02),
    )
    legend(figure, ax, entry_width=3)
    return figure


def guarantee(table: pd.DataFrame, colours: Colours) -> Figure:
    figure, (ax,) = panels(1, width=6, height=3.6)
    _, colour, rows = next(each_model(table, colours))
    for style, (donors, own) in zip(("-", "--", ":"), rows.groupby("donors"), strict=False):
        ax.plot(own["max_auc"], own["error"], style, color=colour, label=f"about {donors:,} donors")
    chosen = rows[rows["chosen"]]
    ax.plot(
        chosen["max_auc"],
        chosen["error"],
        "*",
        color=colour,
        markersize=14,
        clip_on=False,
        label="this release",
    )
    ax.set(
        xlabel="max_auc (lower is safer)",
        ylabel="frequency error, as a share of the panel's",
        ylim=(0, None),
    )
    legend(figure, ax, entry_width=2.5)
    return figure


def attacks(table: pd.DataFrame, colours: Colours) -> Figure:
    overall = table[table["level"] == "everyone"]
    names = list(overall["attack"].unique())
    figure, (left, right) = panels(
        2, width=4, height=min(1.2 + 0.06 * len(overall), 100), sharey=True
    )
    for at, (model, colour, rows) in enumerate(each_model(overall, colours)):
        places = rows["attack"].map(names.index) + 0.8 * ((at + 0.5) / len(colours) - 0.5)
        for ax, measure in ((left, "auc"), (right, "tpr")):
            ax.hlines(
                places, rows[f"{measure}_low"], rows[f"{measure}_high"], colour, linewidth=0.9
            )
            ax.plot(rows[measure], places, "o", color=colour, markersize=3, label=model)
    for ax, chance, limit, label in (
        (left, 0.5, MAX_AUC, "AUC"),
        (right, 0.01, MAX_TRUE_POSITIVE_RATE, "donors found at 1% false positives"),
    ):
        ax.axvline(chance, color="black", linewidth=0.6, linestyle=":", label="chance")
        ax.axvline(limit, color="black", linewidth=0.8, label="limit")
        ax.set_xlabel(label)
        for row in range(0, len(names), 2):
            ax.axhspan(row - 0.5, row + 0.5, color="#F4F4F4", linewidth=0, zorder=0)
    right.set_xscale("symlog", linthresh=0.02)
    right.set_xticks([0, 0.01, 0.05, 0.2, 1], ["0", "1%", "5%", "20%", "100%"])
    right.set_xlim(0, 1.2)
    left.set_yticks(range(len(names)), names)
    left.set_ylim(len(names) - 0.5, -0.5)
    legend(figure, left, marker_scale=2)
    return figure


def groups(table: pd.DataFrame, colours: Colours) -> Figure:
    rows = table["group"] + " (" + table["others"].astype(int).astype(str) + ")"
    grid = table.assign(row=rows).pivot_table("auc", "row", "model", sort=False)
    grid = grid[[model for model in colours if model in grid]]
    figure, (ax,) = panels(1, width=2.5 + 0.7 * grid.shape[1], height=1.3 + 0.2 * len(grid))
    scale = {
        "vmin": 0.5,
        "vmax": 1,
        "cmap": "Oranges",
        "cbar_kws": {"label": "AUC of the combined attack"},
    }
    sns.heatmap(grid, ax=ax, annot=True, fmt=".2f", yticklabels=True, **scale)
    ax.set(xlabel="", ylabel="group (test people)")
    ax.tick_params(axis="y", rotation=0)
    ax.set_xticklabels(grid.columns, rotation=30, ha="right")
    return figure
