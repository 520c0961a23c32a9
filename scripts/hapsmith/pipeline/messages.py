"""What the terminal says when the workflow ends."""

from pathlib import Path

ERROR_MARK = "] Error: "


def errors_since(started: float, logs: Path) -> str:
    """The messages of this run's failed jobs, which Snakemake's own report would bury."""
    recent = (log for log in sorted(logs.rglob("*.log")) if log.stat().st_mtime >= started)
    lines = (line for log in recent for line in log.read_text(encoding="utf-8").splitlines())
    return "\n".join(line for line in lines if ERROR_MARK in line)
