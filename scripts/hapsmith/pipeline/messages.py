"""What the terminal says when the workflow starts and ends."""

import csv
from pathlib import Path

# The command shows lines with this mark, and keeps Snakemake's own in a log.
MARK = "[hapsmith] "
ERROR = "] Error: "
PLAN_MARK = "[write_plan] "
WITH_A_PANEL = "With release.public_panel, such as 1000g-30x, any cohort gets a guaranteed release."
MADE = {
    "plan.txt": "what to expect",
    "cohort/summary.tsv": "who and what was read",
    "genomes": "artificial genomes: publish only what is in release/",
    "metrics.tsv": "how faithful they are",
    "release_decision.tsv": "the verdict on each model",
    "risk": "the GWAS and risk scores",
    "l0_benchmark/results.tsv": "the L0 study",
    "demography/history.tsv": "population size through time",
    "figures/*.html": "figures: open it in a browser",
    "answers": "the noisy answers: keep them, as asking again costs privacy",
    "superseded/results-*": "made from unknown inputs, and private: delete it when you can",
    "release": "the folder to publish",
}


def plan_message(plan: Path) -> str:
    """As the job that wrote it said it."""
    return "\n".join(PLAN_MARK + line for line in plan.read_text(encoding="utf-8").splitlines())


def success_message(started: float, results: Path) -> str:
    made = {str(path): what for name, what in MADE.items() for path in sorted(results.glob(name))}
    width = max(map(len, made), default=0)
    listing = [f"  {path:{width}}  {what}" for path, what in made.items()]
    return _marked([*_outcome(started, results), "Results:", *(listing or [f"  {results}"])])


def failure_message(started: float, results: Path) -> str:
    """The errors of this run's jobs, which Snakemake's own report would bury."""
    errors = []
    for log in sorted((results / "logs").rglob("*.log")):
        _, found, error = log.read_text(encoding="utf-8").partition(ERROR)
        if found and log.stat().st_mtime >= started:
            errors.append(error.partition("\nTraceback")[0].strip())
    lines = [line for error in dict.fromkeys(errors) for line in f"Error: {error}".splitlines()]
    return _marked([*_outcome(started, results), *lines])


def _outcome(started: float, results: Path) -> list[str]:
    """Of the decision, if this run has reached one."""
    receipt = results / "release_files.txt"
    if not receipt.exists() or receipt.stat().st_mtime < started:
        return []
    with (results / "release_decision.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        if row["released"] == "True":
            traits = [f"Phenotypes: {row['phenotypes']}. {row['phenotypes_reason']}"]
            said = f"Released {row['model']} in {results / 'release'}. {row['reason']}"
            return [said, *(traits if row["phenotypes"] else [])]
    # Stricter models fail for the opposite reason, so only the nearest to passing gives a remedy.
    advised = [row for row in rows if row["remedy"]]
    best = min(
        advised,
        key=lambda row: ("usefulness" in row["reason"], float(row["auc_bound"] or 1)),
        default=None,
    )
    lines = (
        f"  {row['model']}: {row['verdict']}. {row['reason']} {row['remedy'] * (row is best)}"
        for row in rows
    )
    return ["No model passed, so there is no release.", *map(str.rstrip, lines), WITH_A_PANEL]


def _marked(lines: list[str]) -> str:
    return "\n".join(MARK + line for line in lines)
