"""Figures of linkage disequilibrium."""

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter, StrMethodFormatter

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


def decay(table: pd.DataFrame, colours: Colours) -> Figure:
    figure, (linear, logarithmic) = panels(2, width=3.6)
    sets = [(TEST_PEOPLE, REAL, real_rows(table)), *each_model(table, colours)]
    for ax in (linear, logarithmic):
        for name, colour, rows in sets:
            line, layer = ("o--", 3) if colour == REAL else ("o-", 2)
            ax.plot(
                rows["distance"], rows["r2"], line, color=colour, ms=3, label=name, zorder=layer
            )
        ax.set(xscale="log", xlabel="distance between sites")
        ax.xaxis.set_major_formatter(EngFormatter("b"))
        ax.xaxis.set_minor_formatter(NullFormatter())
    linear.set(ylim=(0, None), ylabel="mean r²")
    if (table["r2"] > 0).any():
        logarithmic.set(yscale="log", ylabel="mean r² (log scale)")
        lowest, highest = np.log10(table.loc[table["r2"] > 0, "r2"].agg(["min", "max"]))
        logarithmic.set_ylim(10 ** np.floor(lowest), 10 ** np.ceil(highest + 0.01))
        logarithmic.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        logarithmic.yaxis.set_minor_formatter(NullFormatter())
    legend(figure, linear)
    return figure


def matrix(table: pd.DataFrame, colours: Colours) -> Figure:
    models = list(each_model(table, colours))
    figure, axes = panels(len(models), columns=3, width=3.3, height=3.1)
    for ax, (model, colour, rows) in zip(axes, models, strict=True):
        r2 = np.ones((rows["second"].max() + 1,) * 2)
        r2[rows["first"], rows["second"]] = rows["r2_test"]
        r2[rows["second"], rows["first"]] = rows["r2_artificial"]
        image = ax.imshow(r2, cmap="magma_r", norm=PowerNorm(0.5, 0, 1), interpolation="nearest")
        ax.set(xticks=[], yticks=[], ylabel="artificial (below)")
        ax.set_xlabel("real test people (above)")
        ax.xaxis.set_label_position("top")
        ax.spines[:].set_visible(False)
        title(ax, model, colour)
    figure.colorbar(image, ax=axes, label="r²", shrink=0.7)
    return figure
