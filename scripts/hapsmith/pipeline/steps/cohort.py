"""Steps that read, phase and split cohorts."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from hapsmith.cohort import read
from hapsmith.cohort.align import refuse_other_build
from hapsmith.cohort.beagle import Beagle
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.reference import prepare_reference
from hapsmith.cohort.relatives import join_relatives
from hapsmith.cohort.sheets import in_populations, read_people_list
from hapsmith.cohort.split import SETS, Sets, family_codes, split_people
from hapsmith.core.errors import InputError
from hapsmith.core.seeds import Seeds
from hapsmith.pipeline.steps.files import Outputs, Table

log = logging.getLogger(__name__)


class Split(NamedTuple):
    split: pd.DataFrame
    families: pd.DataFrame
    relatives: pd.DataFrame


def read_cohort(source: dict[str, Any]) -> Outputs:
    cohort, summary = read.read_cohort(**source)
    log.info("; ".join(f"{item}: {count:,}" for item, count in summary.itertuples(index=False)))
    sites = cohort.sites[["chrom", "pos", "ref", "alt"]].assign(alt_count=cohort.alleles.row_sums())
    return {"store": cohort, "summary": summary, "sites": sites[cohort.is_complete()]}


def read_reference(source: dict[str, Any], cohort: Cohort, outgroups: list[str] | None) -> Outputs:
    panel, _ = read.read_cohort(**source, role="reference")
    reference = prepare_reference(panel, cohort, source["genotypes"])
    in_populations(reference.people, outgroups, "reference")
    return {"store": reference}


def read_scored_cohort(genotypes: Path, cohort: Cohort, region: list[str] | None) -> Outputs:
    other, _ = read.read_cohort(genotypes, region=region)
    refuse_other_build(other.sites, cohort.sites, genotypes)
    return {"store": other}


def phase_cohort(
    cohort: Cohort, beagle: Beagle, seeds: Seeds, threads: int, memory_mb: int
) -> Outputs:
    phased = replace(beagle, threads=threads, memory_mb=memory_mb).phase(cohort, seeds("phase"))
    log.info("phased %s of %s sites", f"{len(phased.sites):,}", f"{len(cohort.sites):,}")
    return {"store": phased}


def split_cohort(
    cohort: Cohort, shares: dict[str, float], seeds: Seeds, test_samples: Path | None = None
) -> Split:
    people, (families, threshold) = cohort.people, join_relatives(cohort)
    if families is None:
        log.info("too few independent sites to find relatives: the audit will allow for them")
    else:
        links = family_codes(people).nunique() - families.nunique()
        log.info("%d undeclared links of kinship", links)
        people = people.assign(family=families)
    fixed = read_people_list(test_samples, set(people["sample"])) if test_samples else None
    sets = split_people(people, shares["validation"], shares["test"], seeds("split"), fixed)
    log.info("; ".join(f"{name}: {count:,}" for name, count in sets.value_counts().items()))
    searched = {"searched": [families is not None], "kinship_threshold": threshold}
    return Split(
        people[["sample"]].assign(set=sets),
        people[["sample"]].assign(family=family_codes(people)),
        pd.DataFrame(searched).astype({"kinship_threshold": float}),
    )


def separate_sets(cohort: Cohort, split: Table, families: Table) -> Sets:
    """Stored apart, so that a rule sees only the people whom it names."""
    cohort = cohort.complete()
    if not cohort.phased_alleles().rows:
        raise InputError(
            "Every site has missing calls. Set `cohort.phase: beagle`, which fills them in."
        )
    cohort = replace(cohort, people=cohort.people.assign(family=families["family"].astype(str)))
    return Sets(*(cohort.take_people((split["set"] == name).to_numpy()) for name in SETS))
