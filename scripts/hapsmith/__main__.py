"""The `hapsmith` command: Snakemake, pointed at the packaged workflow."""

import os
import sys

from hapsmith.pipeline.layout import ROOT


def main() -> None:
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *sys.argv[1:]])


if __name__ == "__main__":
    main()
