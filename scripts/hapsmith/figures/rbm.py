"""Figures of what goes on inside an RBM."""

from itertools import cycle, product

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from hapsmith.figures.style import (
    PALETTE,
    REAL,
    Colours,
    each_model,
    error_bars,
    legend,
    panels,
    title,
)

MARKERS = "os^Dv"


def starts(table: pd.DataFrame, colours: Colours) -> Figure:
    models = list(each_model(table, colours))
    figure, axes = panels(len(models), columns=2, width=4.2, sharey=True)
    for ax, (model, colour, rows) in zip(axes, models, strict=True):
        ax.axhline(0, color="black", linewidth=0.6, linestyle=":", label="ideal")
        ax.errorbar(rows["start"], rows["value"], yerr=error_bars(rows), fmt="o", color=colour)
        ax.plot(rows["start"], rows["real"], "_", color=REAL, markersize=16, label="real people")
        ax.set(xlabel="chains start from", ylabel="privacy loss", xlim=(-0.5, len(rows) - 0.5))
        title(ax, model, colour)
    legend(figure, axes[0])
    return figure


def hidden_space(table: pd.DataFrame, colours: Colours) -> Figure:
    models = list(each_model(table, colours))
    maps = [("PCA", "black", models[0][2].query("map == 'PCA'"))]
    maps += [(f"{m}: hidden space", c, rows.query("map != 'PCA'")) for m, c, rows in models]
    figure, axes = panels(len(maps), columns=3, width=3.4, height=3.4)
    looks = dict(zip(sorted(set(table["group"])), cycle(product(MARKERS, reversed(PALETTE[:8])))))
    for ax, (name, colour, rows) in zip(axes, maps, strict=True):
        for group, (marker, shade) in looks.items():
            own = rows[rows["group"] == group]
            ax.plot(
                own["x"],
                own["y"],
                marker,
                color=shade,
                ms=2.5,
                mew=0,
                alpha=0.6,
                label=group,
                rasterized=True,
            )
        ax.set(xlabel="first axis", ylabel="second axis")
        title(ax, name, colour)
    legend(figure, axes[0], marker_scale=3)
    return figure


def hidden_units(table: pd.DataFrame, colours: Colours) -> Figure:
    models = list(each_model(table, colours))
    figure, axes = panels(
        len(models), columns=1, width=8, height=1 + 0.22 * table["group"].nunique()
    )
    for ax, (model, colour, rows) in zip(axes, models, strict=True):
        grid = rows.pivot_table("activation", "group", "unit", sort=False)
        shades = sns.light_palette(colour, as_cmap=True)
        sns.heatmap(
            grid,
            ax=ax,
            cmap=shades,
            vmin=0,
            xticklabels=True,
            yticklabels=True,
            cbar_kws={"label": "mean activation"},
        )
        ax.tick_params(axis="x", labelsize=6)
        ax.tick_params(axis="y", rotation=0)
        ax.set(xlabel="hidden unit", ylabel="")
        title(ax, model, colour)
    return figure
