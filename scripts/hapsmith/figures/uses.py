"""Figures of what artificial genomes are used for."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from hapsmith.figures.style import (
    REAL,
    Colours,
    along_genome,
    assign_colours,
    each_model,
    error_bars,
    legend,
    panels,
    real_rows,
    title,
)

DRAWN_HAPLOTYPES, DRAWN_TRAITS = 40, 4


def imputation(table: pd.DataFrame, colours: Colours) -> Figure:
    figure, (ax,) = panels(1, width=6.4, height=4)
    first = table.drop_duplicates("bin")
    ax.plot(first["bin"], first["public"], "s:", color=REAL, label="public panel")
    ax.plot(first["bin"], first["real"], "s-", color=REAL, linewidth=2.5, label="+ real cohort")
    for model, colour, rows in each_model(table, colours):
        ax.plot(
            rows["bin"],
            rows["artificial"],
            "o-",
            color=colour,
            markersize=3,
            linewidth=1,
            label=f"+ {model}",
        )
    ax.set(xlabel="minor allele frequency in the cohort", ylabel="imputation r²")
    legend(figure, ax)
    return figure


def selection(table: pd.DataFrame, colours: Colours) -> Figure:
    models = list(each_model(table, colours))
    figure, axes = panels(2 * len(models), 2, width=4.6, height=1.5, sharex=True, sharey="col")
    for at, (model, colour, rows) in enumerate(models):
        for ax, (name, label) in zip(
            axes[2 * at :], {"pbs": "PBS", "xpehh": "XP-EHH"}.items(), strict=False
        ):
            places, found = along_genome(ax, rows), rows[f"{name}_artificial"]
            ax.scatter(places, rows[name], 7, "#BBBBBB", linewidths=0, rasterized=True)
            ax.scatter(places, found, 2, colour, linewidths=0, rasterized=True)
            ax.set_ylabel(label)
            ax.set_title(f"{model}, r = {rows[name].corr(found):.2f}", color=colour, loc="left")
            ax.xaxis.label.set_visible(at == len(models) - 1)
    return figure


def _paintings(table: pd.DataFrame, colours: Colours) -> list[tuple[str, str, pd.DataFrame]]:
    segments = table.assign(length=table["end"] - table["start"])
    return [("real", REAL, real_rows(segments)), *each_model(segments, colours)]


def _group_legend(figure: Figure, shades: Colours) -> None:
    patches = [Patch(color=shade) for shade in shades.values()]
    figure.legend(patches, shades, loc="outside lower center", ncols=min(len(shades), 6))


def painting(table: pd.DataFrame, colours: Colours) -> Figure:
    shades, paintings = assign_colours(sorted(table["group"].unique())), _paintings(table, colours)
    figure, axes = panels(len(paintings), 3, width=3, height=2.2, sharex=True)
    for ax, (name, _, rows) in zip(axes, paintings, strict=True):
        shares = rows.pivot_table("length", "haplotype", "group", "sum", 0)
        order = (shares @ np.arange(shares.shape[1])).sort_values().index
        drawn = order[:: max(1, len(order) // DRAWN_HAPLOTYPES)]
        own = rows[rows["haplotype"].isin(drawn)]
        places = drawn.get_indexer(pd.Index(own["haplotype"]))
        ax.barh(places, own["length"], 0.9, own["start"], color=own["group"].map(shades).tolist())
        ax.set(yticks=[], xlabel="cM")
        title(ax, name)
    _group_legend(figure, shades)
    return figure


def ancestry(table: pd.DataFrame, colours: Colours) -> Figure:
    shades, paintings = assign_colours(sorted(table["group"].unique())), _paintings(table, colours)
    figure, (left, right) = panels(2, width=4, height=1.2 + 0.3 * len(paintings), sharey=True)
    for at, (_, colour, rows) in enumerate(paintings):
        shares = rows.groupby("group")["length"].sum() / rows["length"].sum()
        left.barh(at, shares, left=shares.cumsum() - shares, color=list(shares.index.map(shades)))
        right.boxplot(
            rows["length"],
            positions=[at],
            orientation="horizontal",
            widths=0.6,
            showfliers=False,
            medianprops={"color": colour, "linewidth": 2},
        )
    left.set_yticks(range(len(paintings)), [name for name, _, _ in paintings])
    left.set(xlabel="ancestry share", ylim=(len(paintings) - 0.5, -0.5))
    right.set_xlabel("segment length (cM)")
    _group_legend(figure, shades)
    return figure


def gwas(table: pd.DataFrame, colours: Colours) -> Figure:
    traits = table["trait"].unique()[:DRAWN_TRAITS]
    found = [
        (t, *model) for t in traits for model in each_model(table[table["trait"] == t], colours)
    ]
    figure, axes = panels(len(found), 4, width=2.3, height=2.3)
    for ax, (trait, model, colour, rows) in zip(axes, found, strict=True):
        ax.scatter(rows["real"], rows["artificial"], 3, colour, linewidths=0, rasterized=True)
        ax.axline((0, 0), slope=1, color="black", linewidth=0.6, linestyle=":")
        ax.set(xlabel="real z", ylabel="artificial z")
        title(ax, f"{trait}: {model}", colour)
    return figure


def scores(table: pd.DataFrame, colours: Colours) -> Figure:
    traits = table.groupby("metric", sort=False)
    figure, axes = panels(len(traits), 2, width=4, height=1.2 + 0.25 * len(colours))
    for ax, (metric, rows) in zip(axes, traits, strict=True):
        for model, colour, own in each_model(rows, colours):
            ax.errorbar(own["value"], [model], xerr=error_bars(own), fmt="o", color=colour)
        ax.axvline(rows["real"].iloc[0], color=REAL, label="trained on real people")
        ax.set(xlabel="R² in real test people", xlim=(0, None))
        ax.invert_yaxis()
        title(ax, str(metric).removesuffix(": score_r2"))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center")
    return figure
