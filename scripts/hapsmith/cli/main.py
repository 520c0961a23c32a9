"""The command's entry point."""

import os
import sys
from pathlib import Path

import yaml

from hapsmith import __version__
from hapsmith.cli.options import DEFAULT_CONFIG, snakemake_options, values_of, working_folder
from hapsmith.cli.terminal import run_quietly
from hapsmith.core.errors import HapsmithError, InputError
from hapsmith.core.layout import ROOT

HELP = f"""\
usage: hapsmith [TARGET] [--configfile FILE] [--config KEY=VALUE] [OPTIONS]
       hapsmith init GENOTYPES [SAMPLES] [PHENOTYPES] [MAP] [--panel PANEL]

Turn a private cohort into artificial genomes that are safe to publish.

targets:
  plan           say what can be released, and what it will take
  prepare        read and split the cohort
  sample         make artificial genomes
  audit          check and attack them, and draw the figures
  release        decide, and write the folder to publish
  risk           run a GWAS and fit risk scores
  demography     infer population size through time
  l0_benchmark   run the simulation study of sparse scores
  all            everything that the config asks for (the default)

options: --cores N (default: all), --dry-run, --profile slurm, --version,
  --show-log (Snakemake's own output), and any in `snakemake --help`

examples:
  hapsmith                                  run {DEFAULT_CONFIG}, or else the demo
  hapsmith init cohort.vcf.gz samples.tsv   write a config for these files
  hapsmith release --configfile study.yaml  make a release"""
SHOW_LOG = "--show-log"


def main() -> None:
    words = sys.argv[1:]
    try:
        if words[:1] == ["init"]:
            # It reads genotypes, and so imports much that a run leaves to its jobs.
            from hapsmith.cli.init import init

            init(words[1:])
        elif {"-h", "--help"} & set(words):
            print(HELP)
        elif {"-v", "--version"} & set(words):
            print(f"hapsmith {__version__}")
        else:
            _run(words)
    except (HapsmithError, OSError) as error:
        sys.exit(f"Error: {error}")


def _run(words: list[str]) -> None:
    options = snakemake_options([word for word in words if word != SHOW_LOG])
    command = [sys.executable, "-m", "snakemake", *options, "--snakefile", str(ROOT / "Snakefile")]
    configs, folder = values_of("--configfile", options), working_folder(options)
    for path in map(Path, configs):
        _check_config(path)
    if configs and not any(word.startswith("--configfile") for word in words):
        print(f"Using {configs[0]}.", file=sys.stderr)
    if {SHOW_LOG, "--verbose"} & set(words):
        os.execv(sys.executable, command)
    sys.exit(run_quietly(command, folder))


def _check_config(path: Path) -> None:
    """Snakemake would name neither the file nor the line."""
    if not path.is_file():
        raise InputError(f"There is no config file {path}. `hapsmith init` writes one.")
    if path.suffix != ".json":
        try:
            yaml.safe_load(path.read_bytes())
        except yaml.YAMLError as error:
            place = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
            raise InputError(f"{path} is not valid YAML: {place}") from None
