"""The files of an audited release: the genomes, and a report that tells nothing of a donor."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from hapsmith import __version__
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.sheets import write_sheet
from hapsmith.cohort.vcf import write_vcf
from hapsmith.core.pages import render
from hapsmith.core.storage import sha256
from hapsmith.core.tables import write_table
from hapsmith.privacy.guarantee import Guarantee
from hapsmith.privacy.membership import ATTACKS
from hapsmith.privacy.targets import CASES, POOLED
from hapsmith.release import limits, rules
from hapsmith.release.evidence import Evidence, Row
from hapsmith.release.folder import GENOMES, NOTE, PHENOTYPES, REPORT, SAMPLES, new_draft, publish
from hapsmith.release.ledger import RELEASED, Ledger
from hapsmith.stats.kinship import SECOND_DEGREE


@dataclass(frozen=True)
class Dossier:
    """What the report is written from."""

    decisions: pd.DataFrame
    evidence: Evidence
    """Of the released model."""
    descriptions: Mapping[str, str]
    """Models appear by these, as the names that users give them may say too much."""
    metrics: pd.DataFrame
    kinship_threshold: float
    """NaN if relatives could not be searched for."""

    @property
    def released(self) -> Row:
        return self.decisions[self.decisions["released"]].to_dict("records")[0]


def write_release(
    results: Path, genomes: Cohort, phenotypes: pd.DataFrame | None, dossier: Dossier
) -> list[Path]:
    """Enter the release in the ledger, publish it in one step, and return its files."""
    draft, bound = new_draft(results), dossier.released["auc_bound"]
    write_vcf(genomes, draft / GENOMES, [NOTE])
    write_sheet(genomes.people, draft / SAMPLES)
    contents = [genomes.digest()]
    if phenotypes is not None and dossier.released["phenotypes"] == rules.PASS:
        write_table(phenotypes, draft / PHENOTYPES)
        contents.append(sha256(draft / PHENOTYPES))
        bound = max(bound, dossier.released["phenotypes_auc_bound"])
    ledger = Ledger(results)
    ledger.enter(RELEASED, contents, bound)
    report = _report(dossier, genomes, ledger.bounds())
    (draft / REPORT).write_text(report, encoding="utf-8")
    return publish(results, draft)


def _report(dossier: Dossier, genomes: Cohort, bounds: list[float]) -> str:
    found, with_traits = dossier.evidence, dossier.evidence.of_phenotypes()
    return render(
        Path(__file__).parent / "templates/report.html",
        version=__version__,
        limits=limits,
        released=dossier.released,
        tried=dossier.decisions.to_dict("records"),
        descriptions=dossier.descriptions,
        attacks=found.overall,
        uncleared=uncleared_groups(found),
        trait_attacks=with_traits.overall,
        uncleared_with_traits=uncleared_groups(with_traits),
        silent=[name for name in ATTACKS if name not in {row["attack"] for row in found.overall}],
        copies=found.copies.to_dict("records"),
        relatives_searched=not math.isnan(dossier.kinship_threshold),
        second_degree_searched=dossier.kinship_threshold <= SECOND_DEGREE,
        releases=len(bounds),
        together=Guarantee.of_all(bounds).max_auc,
        with_another=Guarantee.of_all([*bounds, dossier.released["auc_bound"]]).max_auc,
        panel=found.exposure["panel"],
        chromosomes=genomes.sites["chrom"].nunique(),
        fidelity=dossier.metrics.set_index("metric").to_dict("index"),
    )


def uncleared_groups(found: Evidence) -> dict[str, Any]:
    """`bounds` over the limit by group, and the number of groups that are `too_small` to name."""
    bounds: dict[str, float] = {}
    small = set()
    for row in found.by_group:
        name = f"cases of {row['trait']}" if row["level"] == CASES else row["group"]
        if math.isnan(row["group_bound"]):
            small.add(name)
        elif row["group_bound"] > limits.MAX_AUC:
            bounds[name] = max(bounds.get(name, 0), row["group_bound"])
    return {"bounds": bounds, "too_small": len(small - bounds.keys() - {POOLED})}
