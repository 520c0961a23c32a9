"""What the terminal says when the workflow ends."""

import csv
from pathlib import Path

ERROR_MARK = "] Error: "


def errors_since(started: float, logs: Path) -> str:
    """The messages of this run's failed jobs, which Snakemake's own report would bury."""
    recent = (log for log in sorted(logs.rglob("*.log")) if log.stat().st_mtime >= started)
    lines = (line for log in recent for line in log.read_text(encoding="utf-8").splitlines())
    return "\n".join(line for line in lines if ERROR_MARK in line)


def release_message(started: float, decision: Path, receipt: Path) -> str:
    """The outcome, if this run has reached one."""
    if not receipt.exists() or receipt.stat().st_mtime < started:
        return ""
    with decision.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        if row["released"] == "True":
            said = f"Released {row['model']} in {decision.with_name('release')}. {row['reason']}"
            traits = f"Phenotypes: {row['phenotypes']}. {row['phenotypes_reason']}"
            return f"{said}\n{traits}" if row["phenotypes"] else said
    lines = (f"  {row['model']}: {row['verdict']}. {row['reason']} {row['remedy']}" for row in rows)
    return "\n".join(["No model passed, so there is no release.", *lines])
