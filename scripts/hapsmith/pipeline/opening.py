"""What comes before any other job: keep a name to its cohort, and clear away what is stale."""

import logging
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from hapsmith.cohort.read import read_names
from hapsmith.cohort.roster import Roster
from hapsmith.errors import InputError
from hapsmith.pipeline.journal import RELEASING_JOB, Journal
from hapsmith.release.bundle import GENOMES, data_files
from hapsmith.release.folder import RELEASE, new_superseded, supersede
from hapsmith.release.ledger import GENOMES_TRIED, RELEASED, ROSTER, Ledger
from hapsmith.tables import read_table

log = logging.getLogger(__name__)

# What version 0.1.0 made. It kept no journal, so nothing says what these were made from.
UNJOURNALLED = (
    "artificial candidates chunks cohort demography figures genomes l0_benchmark metrics.tsv "
    "models provenance.json release_decision.tsv risk seed.txt simulated tables"
)


def open_run(
    journal: Journal, stale: Collection[str], cohort: Mapping[str, Any], identity: list[str] | None
) -> None:
    """A refusal leaves every result as it was. A cohort that cannot be read leaves no release.

    `identity` stands for the people of a cohort that is not a local file.
    """
    results, records = journal.results, journal.records()
    try:
        keys = ("genotypes", "legend", "samples", "populations")
        roster = Roster.of(identity or read_names(*(cohort[key] for key in keys)))
    except InputError:
        supersede(results)
        raise
    earlier, split = roster, results / "cohort/split.tsv"
    if (results / ROSTER).exists():
        earlier = Roster.load(results / ROSTER)
    elif split.exists() and not identity:
        earlier = Roster.of(read_table(split)["sample"])
    if not roster.is_same_cohort(earlier):
        raise InputError(
            f"{results} holds the results of a different cohort. Give this one its own `name` in "
            "the config, or move that folder away."
        )
    roster.save(results / ROSTER)
    if not records:
        _set_aside_unjournalled(results)
    if RELEASING_JOB in stale or RELEASING_JOB not in records:
        supersede(results)
    if stale:
        log.info("removing what %d jobs made from other inputs or settings", len(stale))
    journal.erase(stale)


def _set_aside_unjournalled(results: Path) -> None:
    if (results / RELEASE / GENOMES).exists():
        for event in (GENOMES_TRIED, RELEASED):
            Ledger(results).enter(event, data_files(results / RELEASE))
    if found := [name for name in UNJOURNALLED.split() if (results / name).exists()]:
        place = new_superseded(results, "results")
        place.mkdir()
        for name in found:
            (results / name).rename(place / name)
        log.warning("results of unknown inputs are now in %s: delete them when you can", place)
