"""Figures of the L0 simulation study."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hapsmith.figures.risk import METHOD_COLOURS
from hapsmith.figures.style import PALETTE, Colours, legend, panels

SETTINGS = {"sparse": "0.1% causal", "untyped": "0.1% causal, not typed", "polygenic": "5% causal"}


def _by_people(ax: Axes, rows: pd.DataFrame, measure: str) -> None:
    """Each method's mean over seeds, with a band of one standard error."""
    for method, own in rows.groupby("method", sort=False):
        found, colour = (
            own.groupby("people")[measure].agg(["mean", "sem"]),
            METHOD_COLOURS[str(method)],
        )
        low, high = found["mean"] - found["sem"], found["mean"] + found["sem"]
        ax.fill_between(found.index, low, high, color=colour, alpha=0.15, linewidth=0)
        ax.plot(found["mean"], "o-", color=colour, markersize=3, label=method)
    sizes = sorted(rows["people"].unique())
    ax.set(xscale="log", xlabel="people")
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)


def _grid(table: pd.DataFrame, measures: dict[str, str]) -> Figure:
    settings = table.groupby("setting", sort=False)
    figure, axes = panels(len(measures) * len(settings), len(settings), width=3, height=2.5)
    for column, (setting, rows) in enumerate(settings):
        axes[column].set_title(SETTINGS[str(setting)])
        for ax, (measure, label) in zip(
            axes[column :: len(settings)], measures.items(), strict=True
        ):
            _by_people(ax, rows, measure)
            ax.set(ylabel=label)
    legend(figure, axes[0])
    return figure


def accuracy(table: pd.DataFrame, _: Colours) -> Figure:
    return _grid(table, {"r2": "R² in new people", "error": "error in the genetic value"})


def zeros(table: pd.DataFrame, _: Colours) -> Figure:
    return _grid(table.assign(zeros=100 * table["zero_share"]), {"zeros": "weights at 0 (%)"})


def recovery(table: pd.DataFrame, _: Colours) -> Figure:
    return _grid(table, {"causal_found": "causal sites found", "causal_tagged": "found or tagged"})


def weights(table: pd.DataFrame, _: Colours) -> Figure:
    methods, sizes = table.groupby("method", sort=False), sorted(table["people"].unique())
    figure, axes = panels(len(methods), 3, width=3, height=2.8, sharey=True)
    for (method, rows), ax in zip(methods, axes, strict=True):
        places = rows["people"].map(sizes.index) + np.random.default_rng(0).uniform(
            -0.3, 0.3, len(rows)
        )
        colour = METHOD_COLOURS[str(method)]
        ax.scatter(places, rows["weight"], 5, colour, alpha=0.5, linewidths=0, rasterized=True)
        ax.set_xticks(range(len(sizes)), [f"{size:,}" for size in sizes])
        ax.set(title=method, xlabel="people")
    axes[0].set_ylabel("weights that are not 0")
    return figure


def norms(table: pd.DataFrame, _: Colours) -> Figure:
    shapes = table.groupby("p")
    figure, axes = panels(2 * len(shapes), len(shapes), width=2, height=2)
    for at, (power, rows) in enumerate(shapes):
        top, bottom = axes[at], axes[at + len(shapes)]
        top.plot(rows["weight"], rows["penalty"], color=PALETTE[0])
        top.set(title=f"L{power}".removesuffix(".0"), xlabel="weight", ylim=(-0.1, 2.3))
        totals = np.add.outer(rows["penalty"].to_numpy(), rows["penalty"].to_numpy())
        bottom.contourf(rows["weight"], rows["weight"], totals, [-1, 1.001], colors=PALETTE[:1])
        bottom.contour(rows["weight"], rows["weight"], totals, [1.001], colors=PALETTE[:1])
        bottom.set(xlabel="first weight", aspect="equal")
    axes[0].set_ylabel("penalty")
    axes[len(shapes)].set_ylabel("second weight")
    return figure
