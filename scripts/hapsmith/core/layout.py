"""Where the workflow's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a clone has the package in scripts/.
ROOT = PACKAGE if (PACKAGE / "Snakefile").exists() else PACKAGE.parents[1]
