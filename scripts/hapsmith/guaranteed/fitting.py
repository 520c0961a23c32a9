"""The questions that the generator asks, in order. Each is chosen from the answers before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hapsmith.core.arrays import Flags
from hapsmith.guaranteed import asking, drift
from hapsmith.guaranteed.allocation import budget
from hapsmith.guaranteed.ancestry import AncestryMap
from hapsmith.guaranteed.axes import BLOCK_SITES, Axes, Deviations
from hapsmith.guaranteed.coverage import choose_sites
from hapsmith.guaranteed.effects import public_effects
from hapsmith.guaranteed.model import GuaranteedModel
from hapsmith.guaranteed.panel import Panel, Populations
from hapsmith.guaranteed.sites import Measured, covered_share, list_sites
from hapsmith.guaranteed.strata import Strata, find_strata
from hapsmith.guaranteed.traits import measure_traits
from hapsmith.guaranteed.variants import Candidates, Manifest, Variants, find_variants
from hapsmith.privacy.donors import Donors
from hapsmith.privacy.mechanism import Curator

COUNTING, PILOT = 0.005, 0.03
ANCESTRY_SD, LEAST_ANCESTRY, FIRST_ANCESTRY, SECOND_ANCESTRY = 0.003, 0.015, 0.05, 0.48
"""The error of a count that ancestry's whole share would buy, and the limits of that share."""
COARSEST_SD, MOST_FIRST_ANCESTRY = 0.025, 0.25
"""A small cohort's first look gets more, or it would miss its minorities."""
SLIGHT_DRIFT, MIXED, SLIGHT_GAIN, NEARLY_ALL = 0.015, 0.85, 0.2, 0.93
FLOOR = 0.02
"""The weight that the whole panel has in the axes, beside the cohort's mixture of it."""


@dataclass(frozen=True)
class Request:
    """What is wanted besides genomes. All of it is public."""

    traits: Sequence[str] = ()
    heritable: Sequence[str] = ()
    """The traits that may get measured effects, as age and sex may not."""
    scores: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    manifest: Manifest | None = None


def fit_guaranteed(
    curator: Curator, panel: Panel, cohort_sites: pd.DataFrame, request: Request
) -> GuaranteedModel:
    """`cohort_sites` are the rows of the donors' file. sites.py says what is taken from them."""
    populations = Populations.of(panel)
    first = curator.sum("counts", lambda batch: np.ones(len(batch)), 1, 1, COUNTING)
    donors = max(float(first.sums[0]), first.sd)
    labelled = curator.sum("counts", _has_label, 1, 1, COUNTING / 2).sums[0]
    lists = list_sites(panel, populations, donors, cohort_sites)
    chromosomes = lists.of_panel.sites["key"].unique().tolist()
    measured = choose_sites(curator, lists, populations, donors, request.manifest is not None)
    ancestry = AncestryMap.of(measured, populations)
    wanted = asking.share_for(curator, ANCESTRY_SD * donors, LEAST_ANCESTRY, 1)
    share = min(wanted, _first_look(curator, measured, donors, bool(request.traits)))
    strata, sorter = find_strata(curator, ancestry, donors, labelled, share)
    donors = _pooled_count(donors, first.sd, strata)

    weights = populations.weights(strata.shares @ strata.mixtures, FLOOR)
    axes, frequencies = Axes.of(measured, weights), populations.frequencies(measured.alleles)
    deviations = Deviations(axes, measured, frequencies @ strata.mixtures.T)
    features = drift.contrasts(strata, populations)
    sizes = drift.pilot(curator, deviations, sorter, features, donors, PILOT * curator.left)
    # Where the panel has a mixed cohort's frequencies already, the mix is worth a closer look.
    again = min(wanted, SECOND_ANCESTRY * curator.left)
    if sizes[0] < SLIGHT_DRIFT and strata.shares.max() < MIXED and again > 2 * share:
        strata, sorter = find_strata(curator, ancestry, donors, labelled, again)
        donors = _pooled_count(donors, first.sd, strata)
        deviations = replace(deviations, expected=frequencies @ strata.mixtures.T)
        features = drift.contrasts(strata, populations)
        sizes = np.full(features.shape[1], sizes.mean())

    public = {
        trait: public_effects(trait, scoring, panel, deviations, weights)
        for trait, scoring in request.scores.items()
    }
    traits = measure_traits(
        curator, deviations, sorter, features, request.traits, request.heritable, public, donors
    )
    variants = Variants.none()
    if lists.knows_ref:
        keys = measured.sites["key"].unique().tolist()
        candidates = Candidates(panel, keys, cohort_sites, request.manifest)
        counts = donors * strata.shares
        variants = find_variants(curator, candidates, deviations, sorter, counts, weights)
    found = drift.measure_drift(curator, deviations, sorter, features, sizes, donors)
    return GuaranteedModel(
        max_auc=curator.guarantee.max_auc,
        spent={
            name: sum(s for own, s in curator.spent if own == name) for name, _ in curator.spent
        },
        donors=donors,
        populations=populations,
        centres=ancestry.centres,
        strata=strata,
        chromosomes=chromosomes,
        sites=measured.sites,
        list_is_given=measured.given,
        covered=covered_share(panel, chromosomes, measured),
        drift=found,
        variants=variants,
        traits=traits,
        curve=drift.curve(axes, found, donors, curator.guarantee),
    )


def _has_label(batch: Donors) -> Flags:
    return (batch.labels(broad=True) != "").to_numpy()


def _pooled_count(donors: float, sd: float, strata: Strata) -> float:
    precisions = sd**-2, strata.size_sd**-2 / len(strata.sizes)
    return float(np.average([donors, strata.sizes.sum()], weights=precisions))


def _first_look(curator: Curator, measured: Measured, donors: float, has_traits: bool) -> float:
    """The most that ancestry may take: nearly all, where frequencies cannot be afforded anyway."""
    some = measured[measured.runs(BLOCK_SITES)[0]]
    axes = Axes.of(some, np.full(some.alleles.columns, 1 / some.alleles.columns))
    total = budget(donors, curator.mu, curator.left * len(some.sites) / len(measured.sites))
    if drift.expected_error(axes, drift.USUAL_DRIFT, total) > 1 - SLIGHT_GAIN:
        return curator.left * (SECOND_ANCESTRY if has_traits else NEARLY_ALL)
    return asking.share_for(curator, COARSEST_SD * donors, FIRST_ANCESTRY, MOST_FIRST_ANCESTRY)
