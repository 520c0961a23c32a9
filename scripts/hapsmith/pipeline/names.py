"""Users' names for runs, models and traits, as parts of paths."""

import re
from collections.abc import Iterable


def results_of(name: str) -> str:
    return f"results/{file_name(name)}"


def file_name(name: str) -> str:
    """Percent-encode what a path or Snakemake would not take as text. `unquote` undoes it."""
    return re.sub(r"[<>{}/\\%]|^\.", lambda found: f"%{ord(found[0]):02X}", name)


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint that matches these names and nothing else."""
    return "|".join(map(re.escape, names)) or "(?!)"
