"""A hash of a module's source and of all the package's code that it can reach."""

import hashlib
import re
from functools import cache
from pathlib import Path

from hapsmith.core.layout import PACKAGE

# Imports, and the names of modules that are imported on demand.
FROM_IMPORT = re.compile(r"from (hapsmith[\w.]*) import (\([^)]+|.+)")
NAMED = re.compile(r"\bhapsmith(?:\.\w+)+")


@cache
def code_digest(*modules: str) -> str:
    """It changes with an edit, and not with a reinstall or a new file date."""
    files, pending = set(), list(modules)
    while pending:
        if (path := _file_of(pending.pop())) and path not in files:
            files.add(path)
            pending += _modules_named_in(path)
    for path in list(files):
        if '"templates/' in _source(path) and (path.parent / "templates").is_dir():
            files |= {*(path.parent / "templates").iterdir(), PACKAGE / "core/style.css"}
    return hashlib.sha256("".join(map(_source, sorted(files))).encode()).hexdigest()[:16]


def _file_of(module: str) -> Path | None:
    """None for the package's own `__init__`, through which everything could be reached."""
    place = PACKAGE.joinpath(*module.split(".")[1:])
    found = (path for path in (place.with_suffix(".py"), place / "__init__.py") if path.is_file())
    return next(found, None) if module.startswith("hapsmith.") else None


@cache
def _modules_named_in(path: Path) -> list[str]:
    imports = FROM_IMPORT.findall(_source(path))
    members = [
        f"{module}.{name}" for module, names in imports for name in re.findall(r"\w+", names)
    ]
    return [*NAMED.findall(_source(path)), *members]


@cache
def _source(path: Path) -> str:
    return path.read_text(encoding="utf-8")
