"""HTML from templates, with users' text escaped."""

import math
from pathlib import Path
from typing import Any

import jinja2


def render(template: Path, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = lambda value: "n/a" if math.isnan(value) else f"{value:z.3f}"
    environment.filters["percent"] = lambda value: "n/a" if math.isnan(value) else f"{value:.1%}"
    return environment.get_template(template.name).render(**values)
