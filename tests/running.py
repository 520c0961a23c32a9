"""Run the workflow as a user would."""

import re
import subprocess
import sys

import yaml

from hapsmith.core.layout import ROOT

CLONE = (sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile")
COMMAND = (sys.executable, "-m", "hapsmith")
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


def hapsmith(folder, *words, status=0):
    """What the command shows."""
    done = subprocess.run([*COMMAND, *words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def planned_jobs(folder, config, *targets, command=CLONE):
    """The jobs that a run would start, such as `fit_model/gan`."""
    terminal = run(folder, config, *targets, "-n", command=command)
    return set(re.findall(r"log: results/.*/logs/(.*)\.log", terminal))
