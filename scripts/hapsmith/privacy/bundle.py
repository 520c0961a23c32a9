"""release/: the genomes, and a report for a data-access committee that tells nothing of a donor."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from hapsmith import __version__
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.sheets import write_sheet
from hapsmith.cohort.vcf import write_vcf
from hapsmith.pages import render
from hapsmith.privacy import decision
from hapsmith.privacy.decision import Evidence
from hapsmith.storage import sha256
from hapsmith.tables import write_table

NOTE = "Artificial genomes. Nobody in this file is a real person."


def write_release(
    folder: Path,
    genomes: Cohort,
    decisions: pd.DataFrame,
    evidence: Mapping[str, Evidence],
    descriptions: Mapping[str, str],
    metrics: pd.DataFrame,
    phenotypes: pd.DataFrame | None = None,
) -> None:
    """Models appear by their `descriptions`, as the names that users give them may say too much."""
    write_vcf(genomes, folder / "genomes.vcf.gz", [NOTE])
    write_sheet(genomes.people, folder / "samples.tsv")
    released: Any = decisions[decisions["released"]].iloc[0]
    found = evidence[released["model"]]
    if phenotypes is not None and released["phenotypes"] == decision.PASS:
        write_table(phenotypes.assign(sample=genomes.people["sample"]), folder / "phenotypes.tsv")
    report = render(
        Path(__file__).parent / "templates/report.html",
        version=__version__,
        limits=decision,
        released=released,
        tried=decisions.to_dict("records"),
        descriptions=descriptions,
        attacks=found.overall.to_dict("records"),
        trait_attacks=replace(found, attacks=found.phenotype_attacks).overall.to_dict("records"),
        copies=found.copies.to_dict("records"),
        groups=found.attacks.query("level != 'everyone'").groupby(["level", "group"]).ngroups,
        panel=found.exposure["panel"],
        chromosomes=genomes.sites["chrom"].nunique(),
        fidelity=metrics.set_index("metric").to_dict("index"),
    )
    (folder / "report.html").write_text(report, encoding="utf-8")
    files = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    (folder / "SHA256SUMS").write_text("".join(f"{sha256(path)}  {path.name}\n" for path in files))
