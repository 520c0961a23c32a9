"""The page: one self-contained HTML file."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from hapsmith.figures.catalogue import FIGURES
from hapsmith.figures.scorecard import scorecard
from hapsmith.figures.style import Colours
from hapsmith.pages import render


def write_page(
    folder: Path,
    captions: Mapping[str, str],
    colours: Colours,
    tables: Mapping[str, pd.DataFrame],
    provenance: Mapping[str, Any],
) -> None:
    """`captions` has the figures drawn in `folder`."""
    figures = [
        {
            "name": name,
            "entry": FIGURES[name],
            "paragraphs": caption.strip().split("\n\n"),
            "png": base64.b64encode((folder / f"{name}.png").read_bytes()).decode(),
        }
        for name, caption in captions.items()
    ]
    page = render(
        Path(__file__).parent / "templates/index.html",
        colours=colours,
        scorecard=scorecard(tables["metrics"], list(colours)),
        figures=figures,
        left_out=[entry for name, entry in FIGURES.items() if name not in captions],
        tables=tables,
        decisions=tables["decision"].fillna({"remedy": ""}).to_dict("records"),
        provenance=provenance,
        config_text=yaml.safe_dump(provenance["config"], sort_keys=False, allow_unicode=True),
    )
    (folder / "index.html").write_text(page, encoding="utf-8")
