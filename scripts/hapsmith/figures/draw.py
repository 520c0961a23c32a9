"""Draw each figure from its table, as PDF and PNG."""

from collections.abc import Collection, Mapping
from pathlib import Path
from pkgutil import resolve_name

import matplotlib as mpl
import pandas as pd

from hapsmith.core.tables import write_table
from hapsmith.figures.catalogue import FIGURES
from hapsmith.figures.style import SETTINGS, Colours, notice


def draw_figures(
    names: Collection[str], tables: Mapping[str, pd.DataFrame], colours: Colours, folder: Path
) -> None:
    """Replace their stage's figures and tables. A figure without data becomes a notice."""
    stages = {FIGURES[name].stage for name in names}
    for name, entry in FIGURES.items():
        for earlier in folder.glob(f"{name}.*") if entry.stage in stages else ():
            earlier.unlink()
    for name in names:
        entry = FIGURES[name]
        table = tables.get(entry.table or name, pd.DataFrame(columns=["model"]))
        table = table.query(entry.rows) if entry.rows and len(table) else table
        write_table(table, folder / f"{name}.tsv")
        with mpl.rc_context(SETTINGS):
            if table.empty:
                figure = notice(f"{entry.title}: this figure needs {entry.needs}.")
            else:
                figure = resolve_name(entry.drawer)(table, colours)
            figure.savefig(folder / f"{name}.png")
            figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
