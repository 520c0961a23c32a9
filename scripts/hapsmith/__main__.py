"""The `hapsmith` command: Snakemake, pointed at the packaged workflow."""

import os
import sys
from itertools import pairwise
from pathlib import Path

from hapsmith.pipeline.layout import ROOT


def _profile(name: str) -> str:
    """A shipped profile can be given by its name alone."""
    shipped = ROOT / "config" / "profiles" / name
    own = any(Path(name, file).exists() for file in ("config.yaml", "profile.yaml"))
    return str(shipped) if shipped.is_dir() and not own else name


def main() -> None:
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    words = [
        _profile(word) if before == "--profile" else word for before, word in pairwise(sys.argv)
    ]
    os.execv(sys.executable, [*snakemake, *words])


if __name__ == "__main__":
    main()
