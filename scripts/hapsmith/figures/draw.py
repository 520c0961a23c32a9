"""Draw each figure from its table, as PDF and PNG."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path

import matplotlib as mpl
import pandas as pd

from hapsmith.figures.catalogue import FIGURES
from hapsmith.figures.style import SETTINGS, Colours, notice
from hapsmith.tables import write_table


def draw_figures(
    names: Iterable[str], tables: Mapping[str, pd.DataFrame], colours: Colours, folder: Path
) -> list[str]:
    """Write each figure and its table. Returns those drawn: one without data becomes a notice."""
    for name in FIGURES:
        for earlier in folder.glob(f"{name}.*"):
            earlier.unlink()
    drawn = []
    for name in names:
        entry, table = FIGURES[name], tables.get(name, pd.DataFrame(columns=["model"]))
        write_table(table, folder / f"{name}.tsv")
        with mpl.rc_context(SETTINGS):
            if table.empty:
                figure = notice(f"{entry.title}: this figure needs {entry.needs}.")
            else:
                module, function = entry.drawer.split(":")
                figure = getattr(import_module(f"{__package__}.{module}"), function)(table, colours)
                drawn.append(name)
            figure.savefig(folder / f"{name}.png")
            figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    return drawn
