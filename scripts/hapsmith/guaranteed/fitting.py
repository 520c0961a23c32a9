"""The questions that the generator asks, in order. Each is chosen from the answers before it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import MISSING
from hapsmith.core.arrays import Floats, evenly_spaced
from hapsmith.guaranteed import asking, drift
from hapsmith.guaranteed.allocation import budget
from hapsmith.guaranteed.ancestry import AncestryMap
from hapsmith.guaranteed.axes import Axes, Deviations
from hapsmith.guaranteed.effects import public_effects
from hapsmith.guaranteed.model import GuaranteedModel
from hapsmith.guaranteed.panel import Panel, Populations
from hapsmith.guaranteed.sites import Measured, Rows, choose_sites
from hapsmith.guaranteed.strata import Strata, find_strata
from hapsmith.guaranteed.traits import measure_traits
from hapsmith.guaranteed.variants import Candidates, Variants, find_variants
from hapsmith.privacy.donors import Donors
from hapsmith.privacy.guarantee import Guarantee
from hapsmith.privacy.mechanism import Curator

COUNTING, PILOT = 0.005, 0.03
ANCESTRY_SD, LEAST_ANCESTRY, FIRST_ANCESTRY = 0.003, 0.015, 0.05
"""The error of a count that ancestry's whole share would buy, and the limits of that share."""
SLIGHT_DRIFT, MIXED, SLIGHT_GAIN = 0.015, 0.85, 0.2
FLOOR = 0.05
"""The weight that the whole panel has in the axes, beside the cohort's mixture of it."""
CALL_RATE_SITES = 2000
CURVE_AUCS, CURVE_GROWTH = (0.52, 0.53, 0.55, 0.575, 0.6, 0.625, 0.65, 0.7, 0.75, 0.8), (1, 2, 4)


@dataclass(frozen=True)
class Request:
    """What is wanted besides genomes. All of it is public."""

    traits: Sequence[str] = ()
    heritable: Sequence[str] = ()
    """The traits that may get measured effects, as age and sex may not."""
    scores: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    manifest: pd.DataFrame | None = None


def fit_guaranteed(
    curator: Curator, panel: Panel, cohort_sites: pd.DataFrame, request: Request
) -> GuaranteedModel:
    """`cohort_sites` are the rows of the donors' file. `choose_sites` says what that gives away."""
    populations = Populations.of(panel)
    first = asking.count(curator, "counts", lambda batch: np.zeros(len(batch), int), 1, COUNTING)
    donors = max(float(first.sums[0]), first.sd)
    measured, where = choose_sites(panel, populations, donors, cohort_sites)
    called, labelled = _completeness(curator, measured, where, donors)
    ancestry = AncestryMap.of(measured, where, populations, called)
    wanted = asking.share_for(curator, ANCESTRY_SD * donors, LEAST_ANCESTRY, 1)
    strata, sorter = find_strata(curator, ancestry, donors, labelled, min(wanted, FIRST_ANCESTRY))
    donors = _pooled_count(donors, first.sd, strata)

    weights = populations.weights(strata.shares @ strata.mixtures, FLOOR)
    axes, frequencies = Axes.of(measured, weights), populations.frequencies(measured.alleles)
    deviations = Deviations(axes, measured, where, frequencies @ strata.mixtures.T, called)
    features = drift.contrasts(strata, populations.ancestry)
    sizes = drift.pilot(curator, deviations, sorter, features, donors, PILOT)
    gain = 1 - drift.expected_error(axes, sizes[0], budget(donors, curator.mu, curator.left))
    if again := _second_look(strata, sizes[0], gain, wanted):
        strata, sorter = find_strata(curator, ancestry, donors, labelled, again)
        donors = _pooled_count(donors, first.sd, strata)
        deviations = replace(deviations, expected=frequencies @ strata.mixtures.T)
        features = drift.contrasts(strata, populations.ancestry)
        sizes = np.full(features.shape[1], sizes.mean())

    public = {
        trait: public_effects(trait, scoring, panel, deviations, weights)
        for trait, scoring in request.scores.items()
    }
    traits = measure_traits(
        curator, deviations, sorter, features, request.traits, request.heritable, public, donors
    )
    variants = Variants.none()
    if measured.knows_ref:
        keys = measured.sites["key"].unique().tolist()
        candidates = Candidates(panel, keys, cohort_sites, request.manifest)
        counts = donors * strata.shares
        variants = find_variants(curator, candidates, deviations, sorter, counts, weights)
    share = curator.left
    found = drift.measure_drift(curator, deviations, sorter, features, sizes, donors)
    spent: Counter[str] = Counter()
    for purpose, paid in curator.spent:
        spent.update({purpose: paid})
    return GuaranteedModel(
        curator.guarantee.max_auc,
        dict(spent),
        donors,
        populations,
        ancestry.centres,
        strata,
        measured.sites,
        found,
        variants,
        traits,
        _curve(
            axes,
            found.size,
            donors,
            share * (sizes[0] / sizes.sum()) ** 0.5,
            curator.guarantee.max_auc,
        ),
    )


def _completeness(
    curator: Curator, measured: Measured, where: Rows, donors: float
) -> tuple[float, float]:
    """The call rate, and the number of donors who have a label."""
    given = where.rows[measured.sites["given"]]
    given = given[evenly_spaced(len(given), CALL_RATE_SITES)]
    most = 0.2

    def missing(batch: Donors) -> Floats:
        return (batch.genotypes(given) == MISSING).mean(axis=0)

    labelled = asking.count(
        curator,
        "counts",
        lambda batch: np.where(batch.labels(broad=True) == "", -1, 0),
        1,
        COUNTING / 2,
    )
    gaps = curator.sum("counts", missing, 1, most, COUNTING / 2)
    return 1 - float(np.clip((gaps.sums[0] - gaps.sd) / donors, 0, most)), float(labelled.sums[0])


def _pooled_count(donors: float, sd: float, strata: Strata) -> float:
    precisions = sd**-2, strata.size_sd**-2 / len(strata.sizes)
    return float(np.average([donors, strata.sizes.sum()], weights=precisions))


def _second_look(strata: Strata, size: float, gain: float, wanted: float) -> float:
    """More for ancestry, where frequencies cannot be afforded or the panel has them already."""
    is_mixed = size < SLIGHT_DRIFT and strata.shares.max() < MIXED
    most = 0.8 if gain < SLIGHT_GAIN else 0.4 if is_mixed else 0
    return min(wanted, most) if wanted > 2 * FIRST_ANCESTRY else 0


def _curve(axes: Axes, size: float, donors: float, share: float, max_auc: float) -> pd.DataFrame:
    points = product(CURVE_GROWTH, sorted({*CURVE_AUCS, max_auc}))
    rows = [
        (
            times * round(float(f"{donors:.2g}")),
            auc,
            drift.expected_error(axes, size, budget(times * donors, Guarantee(auc).mu, share)),
        )
        for times, auc in points
    ]
    curve = pd.DataFrame(rows, columns=["donors", "max_auc", "error"])
    return curve.assign(chosen=(curve["donors"] == rows[0][0]) & (curve["max_auc"] == max_auc))
