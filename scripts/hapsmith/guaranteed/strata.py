"""The cohort's make-up: strata of donors who are alike in label and in ancestry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtri

from hapsmith.core.arrays import Floats, Integers
from hapsmith.guaranteed import asking
from hapsmith.guaranteed.ancestry import CELL_SPACING, MOST_STEPS, AncestryMap, mixture_at
from hapsmith.privacy.donors import Donors
from hapsmith.privacy.mechanism import THRESHOLD, Curator

PURPOSE = "ancestry"
PARTS = {"labels": 0.25, "cells": 0.25, "reach": 0.03, "means": 0.2, "spreads": 0.08}
"""Of its share of the budget. What these leave goes to counting the strata again."""
MISFIT = 0.05
"""How far any mixture of the panel is from a stratum's true place, in the map's radius."""
ROOM_FOR_POPULATIONS, MOST_LABELS = 25, 30
SIGNIFICANT, FALSE_CELLS = 3, 0.1
"""For the unlabelled donors as a whole, and the empty cells that are expected to be kept."""
MOST_STRATA, SPREAD_AXES = 32, 6
REACH = 1.5
"""Where a donor's distance from her cell is clipped, in typical distances."""
DONORS_PER_STEP = 10
"""In standard deviations of a cell's count."""


@dataclass(frozen=True)
class Strata:
    labels: list[str]
    sizes: Floats
    size_sd: float
    mixtures: Floats
    """Strata x the panel's populations."""
    spreads: Floats
    """Strata x axes x axes: the covariance of people's true places on the map of ancestry."""

    @property
    def shares(self) -> Floats:
        return self.sizes / self.sizes.sum()

    def recounted(self, sizes: Floats, sd: float) -> Self:
        own, new = self.size_sd**-2, sd**-2
        pooled = (own * self.sizes + new * sizes) / (own + new)
        return replace(self, sizes=pooled.clip(min=1), size_sd=(own + new) ** -0.5)


@dataclass(frozen=True)
class Sorter:
    """Puts a donor into the nearest stratum of her label."""

    ancestry: AncestryMap
    named: list[tuple[bool, str]]
    """The labels that may be used, and whether each is broad. The others share the next code."""
    codes: Integers
    """Each stratum's label."""
    places: Floats

    def code_of(self, donors: Donors) -> Integers:
        codes = np.full(len(donors), len(self.named))
        for code, (broad, name) in reversed(list(enumerate(self.named))):
            codes[donors.labels(broad) == name] = code
        return codes

    def sort(self, donors: Donors) -> tuple[Integers, Floats]:
        """Each one's stratum, or -1, and her offset from its place."""
        places = self.ancestry.place(donors)
        distances = self.ancestry.distances(np.nan_to_num(places), self.places)
        is_own = self.code_of(donors)[:, None] == self.codes
        nearest = np.where(is_own | ~is_own.any(axis=1, keepdims=True), distances, np.inf).argmin(1)
        return np.where(np.isnan(places[:, 0]), -1, nearest), places - self.places[nearest]

    def __call__(self, donors: Donors) -> Integers:
        return self.sort(donors)[0]


def find_strata(
    curator: Curator, ancestry: AncestryMap, donors: float, labelled: float, share: float
) -> tuple[Strata, Sorter]:
    """`donors` and `labelled` are noisy counts. At most `share` of the budget is spent."""
    reserved, part = curator.left - share, {name: share * own for name, own in PARTS.items()}
    named, sd = _find_labels(curator, labelled, part["labels"]), curator.sd(part["cells"])
    cells = ancestry.cells(int(np.clip(donors / (DONORS_PER_STEP * sd), 2, MOST_STEPS)))
    resolved = len(cells) > len(ancestry.pure)
    names = [*(name for _, name in named), ""]
    codes, mixtures = np.arange(len(names)).repeat(len(cells)), np.vstack([cells] * len(names))
    every_cell = Sorter(ancestry, named, codes, mixtures @ ancestry.centres)
    counts = asking.count(curator, PURPOSE, every_cell, len(codes), part["cells"]).sums
    kept = _kept_cells(counts.reshape(-1, len(cells)), sd, resolved)
    sorter = replace(every_cell, codes=codes[kept], places=every_cell.places[kept])

    def distance(batch: Donors) -> Floats:
        return asking.lengths(sorter.sort(batch)[1])

    typical = asking.typical_length(
        curator, PURPOSE, distance, ancestry.radius, donors, part["reach"]
    )
    sizes, size_sd, offsets, errors = _means(curator, sorter, REACH * typical, part["means"])
    errors = errors.clip(min=MISFIT * ancestry.radius)
    fits = zip(sorter.places + offsets, errors, mixtures[kept], strict=True)
    fitted = [mixture_at(place, error, ancestry.centres, cell) for place, error, cell in fits]
    spreads: Floats = np.zeros((len(kept), offsets.shape[1], offsets.shape[1]))
    if resolved or ancestry.distances(ancestry.centres, ancestry.centres).max() > CELL_SPACING:
        spreads = _spreads(curator, sorter, offsets, sizes, REACH * typical, part["spreads"])
    strata = Strata(
        [names[code] for code in sorter.codes], sizes, size_sd, np.array(fitted), spreads
    )
    if len(kept) > 1:
        again = asking.count(curator, PURPOSE, sorter, len(kept), curator.left - reserved)
        strata = strata.recounted(again.sums, again.sd)
    return strata, sorter


def _find_labels(curator: Curator, labelled: float, share: float) -> list[tuple[bool, str]]:
    """Populations come first if there are donors enough for several, and then broader groups."""
    room = labelled / (THRESHOLD * curator.sd(share))
    levels = (False, True) if room > ROOM_FOR_POPULATIONS else (True,) if room > 1.5 else ()
    named: list[tuple[bool, str]] = []
    for broad in levels:
        taken = [name for _, name in named]

        def labels(batch: Donors, broad: bool = broad, taken: list[str] = taken) -> list[str]:
            return batch.labels(broad).mask(batch.labels(False).isin(taken), "").tolist()

        def holds(batch: Donors, keys: Sequence[str]) -> Floats:
            own = np.array(labels(batch))[:, None]
            return (own == np.array(keys)) & (own != "")

        found = curator.select("labels", labels, holds, 1, share / len(levels))
        named += [(broad, str(name)) for name in found.nlargest(MOST_LABELS - len(named)).index]
    return named


def _kept_cells(counts: Floats, sd: float, resolved: bool) -> Integers:
    """From labels x cells. A label keeps its fullest, and others if the sites tell ancestry."""
    kept = counts > ndtri(1 - FALSE_CELLS / counts.size) * sd
    kept[:-1] &= resolved
    fullest = counts == counts.max(axis=1, keepdims=True)
    fullest[-1] &= len(counts) == 1 or counts[-1].sum() > SIGNIFICANT * sd * counts.shape[1] ** 0.5
    rank = np.where(fullest, np.inf, np.where(kept, counts, -np.inf)).ravel()
    return np.sort(np.argsort(-rank, kind="stable")[: min((kept | fullest).sum(), MOST_STRATA)])


def _means(
    curator: Curator, sorter: Sorter, reach: float, share: float
) -> tuple[Floats, float, Floats, Floats]:
    """The strata's sizes and mean offsets, each with its error."""
    strata, axes = sorter.places.shape

    def rows(batch: Donors) -> Floats:
        own, offsets = sorter.sort(batch)
        row = np.column_stack([np.ones(len(batch)), _within(offsets, reach)])
        return asking.one_hot(own, strata)[:, :, None] * row[:, None, :]

    answer = curator.sum(PURPOSE, rows, strata * (axes + 1), 2**0.5, share)
    sums = answer.sums.reshape(strata, -1)
    sizes = sums[:, 0].clip(min=answer.sd)
    return sizes, answer.sd, reach * sums[:, 1:] / sizes[:, None], reach * answer.sd / sizes


def _spreads(
    curator: Curator, sorter: Sorter, means: Floats, sizes: Floats, reach: float, share: float
) -> Floats:
    """What is left of each stratum's covariance beyond a population's own, and beyond noise."""
    strata, axes = len(means), min(means.shape[1], SPREAD_AXES)

    def rows(batch: Donors) -> Floats:
        own, offsets = sorter.sort(batch)
        scaled = _within((offsets - means[own])[:, :axes], reach)
        products = (scaled[:, :, None] * scaled[:, None, :]).reshape(len(batch), 1, -1)
        return asking.one_hot(own, strata)[:, :, None] * products

    answer = curator.sum(PURPOSE, rows, strata * axes**2, 1, share)
    whitening = sorter.ancestry.whitening
    scatter = np.linalg.inv(whitening @ whitening.T)[:axes, :axes]
    spreads = np.zeros((strata, means.shape[1], means.shape[1]))
    for at, sums in enumerate(answer.sums.reshape(strata, axes, axes)):
        scale = reach**2 / sizes[at]
        variances, directions = np.linalg.eigh((sums + sums.T) / 2 * scale - scatter)
        variances *= variances > (1 + np.sqrt(2 * axes)) * answer.sd * scale
        spreads[at, :axes, :axes] = directions * variances @ directions.T
    return spreads


def _within(offsets: Floats, reach: float) -> Floats:
    """In units of `reach`, and no longer than that."""
    return offsets / np.maximum(asking.lengths(offsets), reach)[:, None]
