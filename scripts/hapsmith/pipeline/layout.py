"""Where the workflow's own files are, and what is in them."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a clone has the package in scripts/.
ROOT = PACKAGE if (PACKAGE / "Snakefile").exists() else PACKAGE.parents[1]


def read_yaml(relative_path: str) -> dict[str, Any]:
    content: dict[str, Any] = yaml.safe_load((ROOT / relative_path).read_text(encoding="utf-8"))
    return content


def caption(figure: str) -> str:
    return (ROOT / "workflow" / "report" / f"{figure}.rst").read_text(encoding="utf-8")


@cache
def fingerprint(adapter: str, *parts: str) -> str:
    """A hash of the code behind a rule, so that it reruns on an edit and not on a reinstall."""
    files = [ROOT / "scripts" / f"{adapter}.py", *sorted(PACKAGE.glob("*.py"))]
    for name in parts:
        found = sorted((PACKAGE / name).rglob("*.*")) or [PACKAGE / name]
        files += [file for file in found if "__pycache__" not in file.parts]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
