"""Figures of population structure, allele frequencies and distances."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter

from hapsmith.core.arrays import Floats
from hapsmith.figures.style import (
    REAL,
    TEST_PEOPLE,
    Colours,
    each_model,
    legend,
    panels,
    real_rows,
    title,
)

GRID = 120
SMOOTHING = 2.5
CONTOUR_SHARES = (0.97, 0.85, 0.65, 0.45, 0.25, 0.1)
ZOOM = 0.05


def pca(table: pd.DataFrame, colours: Colours) -> Figure:
    sets = [(TEST_PEOPLE, REAL, real_rows(table)), *each_model(table, colours)]
    figure, axes = panels(len(sets), sharex=True, sharey=True)
    edges = []
    for column in ("pc1", "pc2"):
        margin = 0.1 * np.ptp(table[column]) or 1
        edges.append(
            np.linspace(table[column].min() - margin, table[column].max() + margin, GRID + 1)
        )
    centres = [(along[1:] + along[:-1]) / 2 for along in edges]

    def density(rows: pd.DataFrame) -> Floats:
        counts = np.histogram2d(rows["pc1"], rows["pc2"], bins=edges)[0]
        smooth: Floats = gaussian_filter(counts.T / len(rows), SMOOTHING)
        return smooth

    for ax, (name, colour, rows) in zip(axes, sets, strict=True):
        own = density(rows)
        levels = _levels(own)
        shades = sns.light_palette(colour, len(levels) + 1)[1:]
        ax.contourf(*centres, own, levels=[*levels, 2], colors=shades)
        if name != TEST_PEOPLE:
            real = density(real_rows(table[table["model"] == name]))
            ax.contour(*centres, real, levels=_levels(real)[1:2], colors="black", linewidths=0.6)
        title(ax, name, colour)
    figure.supxlabel("PC1")
    figure.supylabel("PC2")
    return figure


def _levels(density: Floats) -> Floats:
    """The heights above which each of CONTOUR_SHARES of the haplotypes lie."""
    heights = np.sort(density.ravel())[::-1]
    return np.unique(heights[np.searchsorted(heights.cumsum(), CONTOUR_SHARES)])


def allele_frequencies(table: pd.DataFrame, colours: Colours) -> Figure:
    sets = [("real held-out people", REAL, real_rows(table)), *each_model(table, colours)]
    columns = min(len(sets), 4)
    figure, axes = panels(2 * columns * -(-len(sets) // columns), columns)
    for at, (name, colour, rows) in enumerate(sets):
        first = at + at // columns * columns
        whole, zoom = axes[first], axes[first + columns]
        flipped = rows["train"] > 0.5
        train, found = (rows[c].mask(flipped, 1 - rows[c]) for c in ("train", "frequency"))
        low = train <= ZOOM
        size = float(np.clip(4000 / len(rows), 1.5, 10))
        dots = {"s": size, "color": colour, "alpha": 0.5, "linewidths": 0, "rasterized": True}
        whole.scatter(rows["train"], rows["frequency"], **dots)  # type: ignore[arg-type]
        zoom.scatter(train[low], found[low], **dots)  # type: ignore[arg-type]
        for ax, top, label in ((whole, 1, "ALT frequency"), (zoom, ZOOM, "minor allele frequency")):
            ax.axline((0, 0), slope=1, color="black", linewidth=0.6)
            ax.set(xlim=(-0.02 * top, 1.02 * top), xlabel="in training people", ylabel=label)
        whole.set_ylim(-0.02, 1.02)
        zoom.set_ylim(-0.02 * ZOOM, 1.5 * ZOOM)
        lost = ((found == 0) & (train > 0)).sum() / max((train > 0).sum(), 1)
        title(whole, name, colour)
        title(zoom, f"{lost:.1%} of its sites lost")
    for ax in axes:
        ax.set_visible(ax.has_data())
    return figure


def pairwise_distances(table: pd.DataFrame, colours: Colours) -> Figure:
    figure, axes = panels(2, width=3.6, sharex=True, sharey=True)
    headings = {"within": "Within each set", "to test": "From each set to test people"}
    for ax, (pairs, heading) in zip(axes, headings.items(), strict=True):
        own = table[table["pairs"] == pairs]
        real = real_rows(own)
        ax.fill_between(
            real["distance"], real["density"], color=REAL, alpha=0.25, lw=0, label="real people"
        )
        for model, colour, rows in each_model(own, colours):
            ax.plot(rows["distance"], rows["density"], color=colour, label=model)
        ax.set(title=heading, xlabel="distance (mean among test people = 1)")
    axes[0].set_ylabel("density")
    legend(figure, axes[0])
    return figure
