"""Measuring again spends again, so a model is kept for as long as what was asked is the same."""

import hashlib
import json
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.guaranteed.fitting import Request
from hapsmith.guaranteed.model import GuaranteedModel
from hapsmith.guaranteed.panel import Panel
from hapsmith.privacy.donors import Donors

ANSWERS = "answers"


def question_digest(donors: Donors, panel: Panel, request: Request, max_auc: float) -> str:
    """It leaves out the code, the seed, the genetic map and the number of people to make."""
    found = hashlib.sha256(json.dumps([max_auc, request.heritable, [*request.scores]]).encode())

    def add(*tables: pd.DataFrame) -> None:
        for table in tables:
            found.update(table.to_csv(index=False).encode())

    def add_cohort(cohort: Cohort) -> None:
        add(cohort.people, cohort.sites[["chrom", "pos", "ref", "alt"]])
        for bits in filter(None, (cohort.alleles, cohort.missing)):
            found.update(bits.words.data)

    add(donors.traits, pd.DataFrame(sorted(request.manifest or ())), *request.scores.values())
    add_cohort(donors.cohort)
    for chromosome in panel.chromosomes.values():
        add_cohort(chromosome)
    return found.hexdigest()[:32]


def kept_answers(results: Path, digest: str) -> GuaranteedModel | None:
    """From this results folder, or from one beside it."""
    places = [results / ANSWERS / digest, *sorted(results.parent.glob(f"*/{ANSWERS}/{digest}"))]
    return next((GuaranteedModel.load(place) for place in places if place.is_dir()), None)


def keep_answers(results: Path, digest: str, model: GuaranteedModel) -> None:
    """They appear whole or not at all, and no rerun removes them."""
    if not (place := results / ANSWERS / digest).exists():
        place.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(mkdtemp(prefix=".draft", dir=place.parent))
        model.save(draft)
        draft.rename(place)
