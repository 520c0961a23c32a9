"""Traits, age and sex: their shapes, and a Gaussian copula that ties them to each other, to the
strata and to genetic scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata

from hapsmith.core.arrays import Floats, Integers
from hapsmith.guaranteed import asking
from hapsmith.guaranteed.axes import Deviations, Projections
from hapsmith.guaranteed.effects import Effects, measured_effects
from hapsmith.guaranteed.shapes import ROUNDS, Shape, measure_shape
from hapsmith.guaranteed.strata import Sorter
from hapsmith.privacy.donors import Donors
from hapsmith.privacy.mechanism import Curator

COUNT_SD, LEAST_SHARE, MOST_SHARE = 0.006, 0.01, 0.2
CORRELATION_SD, USUAL_CORRELATION, HIGHEST_CORRELATION = 0.02, 0.3, 0.95
REACH = 2.2
"""Where a donor's products are clipped, in root mean square lengths."""


@dataclass(frozen=True)
class TraitModel:
    names: list[str]
    shapes: list[Shape]
    correlations: Floats
    """Of the normal scores behind the traits."""
    means: Floats
    """Strata x traits, of those scores."""
    with_genes: Floats
    """Each score's correlation with its genetic score."""
    weights: pd.DataFrame
    """The genetic scores: `trait` by its place, `key` and `row` in the panel, and `weight`."""
    sources: list[str]
    """Where each one's effects came from: `public`, `measured` or `none`."""

    def draw(self, strata: Integers, genetic: Floats, rng: np.random.Generator) -> pd.DataFrame:
        """`genetic` is people x traits."""
        if not self.names:
            return pd.DataFrame(index=range(len(strata)))
        within = genetic - pd.DataFrame(genetic).groupby(strata).transform("mean").to_numpy()
        explained = self.means[strata] + self.with_genes * within / within.std(axis=0).clip(
            min=1e-12
        )
        variances, axes = np.linalg.eigh(self.correlations - explained.T @ explained / len(strata))
        scores = (
            explained + rng.normal(size=explained.shape) * variances.clip(min=0.02) ** 0.5 @ axes.T
        )
        # By rank, so that the shapes are kept whatever the genetic scores' are.
        even = ndtri((rankdata(scores, axis=0) - 0.5) / len(strata))
        columns = zip(self.names, self.shapes, even.T, strict=True)
        return pd.DataFrame(
            {n: s.at(own).astype(float if s.kind == "real" else int) for n, s, own in columns}
        )


def measure_traits(
    curator: Curator,
    deviations: Deviations,
    sorter: Sorter,
    features: Floats,
    names: Sequence[str],
    heritable: Sequence[str],
    public: Mapping[str, Effects],
    donors: float,
) -> TraitModel:
    """`features` are the strata's contrasts. Only `heritable` traits get measured effects."""
    sd = COUNT_SD * donors / np.sqrt(ROUNDS * max(len(names), 1))
    share = asking.share_for(curator, sd, LEAST_SHARE, MOST_SHARE * curator.left)
    found = {name: measure_shape(curator, name, share / len(names)) for name in names}
    shapes = {name: shape for name, shape in found.items() if shape}
    open_to_measure = {n: shapes[n] for n in shapes if n in heritable and n not in public}
    effects = {**measured_effects(curator, deviations, sorter, open_to_measure, donors), **public}
    none = Effects(
        deviations.measured.sites[["key", "row"]][:0].assign(weight=0.0),
        0 * deviations.axes.variances,
    )
    own = [effects.get(name, none) for name in shapes]
    weights = pd.concat(
        [none.weights.assign(trait=0), *(e.weights.assign(trait=at) for at, e in enumerate(own))]
    )
    sources = ["public" if n in public else "measured" if n in effects else "none" for n in shapes]
    ties: tuple[Floats, Floats, Floats] = np.eye(0), np.zeros((len(features), 0)), np.zeros(0)
    if shapes:
        on_axes = np.column_stack([e.on_axes for e in own])
        ties = _copula(curator, deviations, sorter, features[:, 1:], shapes, on_axes, donors)
    return TraitModel(
        list(shapes), list(shapes.values()), *ties, weights.reset_index(drop=True), sources
    )


def _copula(
    curator: Curator,
    deviations: Deviations,
    sorter: Sorter,
    contrasts: Floats,
    shapes: Mapping[str, Shape],
    on_axes: Floats,
    donors: float,
) -> tuple[Floats, Floats, Floats]:
    count, pairs, scored = (
        len(shapes),
        np.triu_indices(len(shapes), 1),
        np.flatnonzero(on_axes.any(axis=0)),
    )
    genetic = _scorer(deviations, on_axes[:, scored])

    def rows(batch: Donors) -> Floats:
        strata = sorter(batch)
        scores = np.column_stack([s.standardised(batch.values(name)) for name, s in shapes.items()])
        by_stratum = (contrasts[strata][:, :, None] * scores[:, None, :]).reshape(len(batch), -1)
        with_genes = scores[:, scored] * genetic.total(batch, strata, len(scored))
        return np.hstack([scores[:, pairs[0]] * scores[:, pairs[1]], by_stratum, with_genes])

    ends = np.cumsum([len(pairs[0]), contrasts.shape[1] * count, len(scored)])
    if not ends[-1]:
        return np.eye(count), np.zeros((len(contrasts), count)), np.zeros(count)
    length = REACH * np.sqrt(ends[-1] + 1)
    share = asking.share_for(curator, CORRELATION_SD * donors / length, 0.005, 0.1 * curator.left)
    answer = curator.sum("traits", rows, ends[-1], length, share)
    seen = np.array([shape.fidelity * min(shape.known / donors, 1) for shape in shapes.values()])
    seen_together = [
        seen[pairs[0]] * seen[pairs[1]],
        np.tile(seen, contrasts.shape[1]),
        seen[scored],
    ]
    scale = donors * np.concatenate(seen_together)
    shrunk = answer.sums * scale / (scale**2 + (answer.sd / USUAL_CORRELATION) ** 2)
    between, slopes, own = np.split(
        shrunk.clip(-HIGHEST_CORRELATION, HIGHEST_CORRELATION), ends[:2]
    )
    correlations, with_genes = np.eye(count), np.zeros(count)
    correlations[pairs] = correlations[pairs[::-1]] = between
    with_genes[scored] = own
    return correlations, contrasts @ slopes.reshape(-1, count), with_genes


def _scorer(deviations: Deviations, on_axes: Floats) -> Projections:
    """Genetic scores of unit variance, by the panel's account."""
    axes = deviations.axes
    scaled = on_axes / np.sqrt(axes.variances @ on_axes**2 / 2)
    at_sites = axes.at_sites(np.arange(len(scaled)), scaled)
    return deviations.onto([(rows, at_sites[rows]) for rows in axes.blocks if scaled.size])
