"""The record of what a run was given."""

import platform
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hapsmith import __version__
from hapsmith.storage import sha256

LIBRARIES = (
    "snakemake",
    "numpy",
    "numba",
    "scipy",
    "pandas",
    "scikit-learn",
    "pgenlib",
    "torch",
    "cyvcf2",
    "pysam",
    "msprime",
    "matplotlib",
    "seaborn",
)


def provenance(config: Mapping[str, Any], inputs: Iterable[Path]) -> dict[str, Any]:
    versions = {"hapsmith": __version__, "python": platform.python_version()}
    return {
        "config": config,
        "versions": versions | {name: version(name) for name in LIBRARIES},
        "checksums": {str(path): sha256(path) for path in inputs},
    }
