"""The files of a guaranteed release. They are made from the model, without the donors."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hapsmith import __version__
from hapsmith.core.pages import render
from hapsmith.core.tables import read_table
from hapsmith.guaranteed.model import GuaranteedModel
from hapsmith.guaranteed.people import ancestries_of, labels_of
from hapsmith.privacy.guarantee import Guarantee
from hapsmith.release.folder import GENOMES, PHENOTYPES, REPORT, SAMPLES, new_draft, publish
from hapsmith.release.ledger import Ledger
from hapsmith.release.limits import FALSE_POSITIVE_RATE

GIVEN = {
    "panel": "The reference panel is public. The genomes are long pieces of its haplotypes.",
    "sites": (
        "An attacker may know which chromosomes the cohort has, and how its file codes strands and "
        "alleles. Where the file has no row, everyone has the panel's REF allele or no call."
    ),
    "families": (
        "An attacker may know who is of one family, as the cohort declares it. A family counts as "
        "one donor. Relatives whom it does not declare count as separate people, so what they "
        "share is less well hidden."
    ),
    "records": (
        "Each donor's record is her own. Anything that was done across people before, such as "
        "filtering sites by their frequency or imputing within the cohort, is outside the bound."
    ),
    "settings": "The settings and the traits' names were not chosen with any one donor in mind.",
    "history": "An attacker may know whether the cohort has other releases, or has changed.",
}
GIVEN_LIST = (
    "Which of the panel's common sites the cohort's file has, and how it codes their alleles, does "
    "not hang on any one donor. Every ancestry of the panel predicts dozens of copies of each."
)


@dataclass(frozen=True)
class Made:
    """The artificial people's files."""

    genomes: Path
    samples: Path
    phenotypes: Path
    sites: int


def write_guaranteed(
    results: Path, model: GuaranteedModel, made: Made, source: str | None, build: str | None
) -> list[Path]:
    """Publish it in one step, and return its files. `source` names a shipped panel."""
    draft, bound = new_draft(results), Guarantee(model.max_auc)
    files = {
        GENOMES: made.genomes,
        f"{GENOMES}.tbi": Path(f"{made.genomes}.tbi"),
        SAMPLES: made.samples,
    }
    for name, path in (
        files | ({PHENOTYPES: made.phenotypes} if model.traits.names else {})
    ).items():
        shutil.copyfile(path, draft / name)
    releases = Ledger(results).bounds(for_guarantee=True) or [model.max_auc]
    facts: dict[str, Any] = {
        "max_auc": bound.max_auc,
        "mu": round(bound.mu, 9),
        "epsilon": bound.epsilon,
        "delta": bound.delta,
        "protects": "adding or removing any one donor, or any one declared family",
        "taken_as_given": GIVEN | ({"sites": GIVEN_LIST} if model.list_is_given else {}),
        "shares_of_mu_squared": {name: round(share, 4) for name, share in model.spent.items()},
        "releases_on_record": len(releases),
        "max_auc_of_all_releases": round(Guarantee.of_all(releases).max_auc, 4),
        "public_panel": source,
        "genome_build": build,
        "hapsmith": __version__,
    }
    (draft / "guarantee.json").write_text(json.dumps(facts, indent=2) + "\n", encoding="utf-8")
    report = render(
        Path(__file__).parent / "templates/guarantee.html",
        **facts,
        model=model,
        people=len(read_table(made.samples)),
        sites=made.sites,
        false_positives=FALSE_POSITIVE_RATE,
        found=bound.true_positive_rate(FALSE_POSITIVE_RATE),
        of_record=Guarantee.of_all([bound.max_auc] * 4).max_auc,
        with_another=Guarantee.of_all([*releases, bound.max_auc]).max_auc,
        groups=_groups(model),
        curve=model.curve[model.curve["donors"] == model.curve["donors"].min()].to_dict("records"),
    )
    (draft / REPORT).write_text(report, encoding="utf-8")
    return publish(results, draft)


def _groups(model: GuaranteedModel) -> list[dict[str, Any]]:
    """The strata, largest first, each with the panel's ancestries that it is most like."""
    names = [name or f"cluster {at + 1}" for at, name in enumerate(model.populations.names)]
    groups = [
        {
            "label": label,
            "share": share,
            "like": {names[at]: own[at] for at in (-own).argsort() if own[at] >= 0.05},
        }
        for label, share, own in zip(
            labels_of(model), model.strata.shares, ancestries_of(model), strict=True
        )
    ]
    return sorted(groups, key=lambda group: -group["share"])
