"""The figures, in the page's order. Each is declared at the top of its caption's file."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import yaml

from hapsmith.core.layout import ROOT

CAPTIONS = ROOT / "workflow/report/figures"


class Stage(NamedTuple):
    title: str
    needs: str


STAGES = {
    "genomes": Stage("Artificial genomes", "an entry in models"),
    "uses": Stage("Applications", "an entry in models, and a reference or cohort.phenotypes"),
    "risk": Stage("Risk scores", "cohort.phenotypes"),
    "l0_benchmark": Stage("The L0 simulation study", "l0_benchmark in include"),
    "demography": Stage("Demography", "demography in include"),
}


@dataclass(frozen=True)
class Entry:
    stage: str
    section: str
    title: str
    place: int
    """Figures go on the page in rising order of this."""
    drawer: str
    """A function of a table and the models' colours, as module:name."""
    needs: str = ""
    """What a run lacks when this figure has no table."""
    models_show: str = ""
    """What one of the run's models must declare, if the figure is not for all."""
    table: str = ""
    """Its table's name, if that is not its own."""
    rows: str = ""
    """A query that picks its rows."""


def _parts(figure: str) -> list[str]:
    """The declaration, which is YAML in a reStructuredText comment, and the caption."""
    text = (CAPTIONS / f"{figure}.rst").read_text(encoding="utf-8")
    return text.removeprefix("..\n").split("\n\n", 1)


def caption(figure: str) -> str:
    return _parts(figure)[1]


_ENTRIES = {p.stem: Entry(**yaml.safe_load(_parts(p.stem)[0])) for p in CAPTIONS.glob("*.rst")}
FIGURES = {name: _ENTRIES[name] for name in sorted(_ENTRIES, key=lambda n: (_ENTRIES[n].place, n))}


def figures_for(stages: Collection[str], models_show: Collection[str]) -> list[str]:
    return [
        name
        for name, entry in FIGURES.items()
        if entry.stage in stages and entry.models_show in ("", *models_show)
    ]
