"""Where the workflow's own files are, and what is in them."""

from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a clone has the package in scripts/.
ROOT = PACKAGE if (PACKAGE / "Snakefile").exists() else PACKAGE.parents[1]


def read_yaml(relative_path: str) -> dict[str, Any]:
    content: dict[str, Any] = yaml.safe_load((ROOT / relative_path).read_text(encoding="utf-8"))
    return content
