"""Run the workflow as a user would."""

import re
import subprocess
import sys

import yaml

from hapsmith.core.layout import ROOT

CLONE = (sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile")
SMOKE = yaml.safe_load((ROOT / "config/smoke.yaml").read_text())


def run(folder, config, *arguments, command=CLONE, cores=2, succeeds=True):
    """What the terminal shows."""
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    words = [*command, *arguments, "--cores", cores, "--configfile", "config.yaml"]
    done = subprocess.run(
        list(map(str, words)),
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def planned_jobs(folder, config, *targets, command=CLONE):
    """The jobs that a run would start, such as `fit_model/gan`."""
    terminal = run(folder, config, *targets, "-n", command=command)
    return set(re.findall(r"log: results/.*/logs/(.*)\.log", terminal))
