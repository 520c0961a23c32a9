"""What a check takes and gives, and how each value gets its interval and its real counterpart."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from hapsmith.cohort.align import match_sites
from hapsmith.cohort.cohort import Cohort
from hapsmith.core.arrays import Integers, evenly_spaced, haplotypes_of
from hapsmith.core.bits import BitMatrix
from hapsmith.core.seeds import derive_seed

MAX_PEOPLE, MAX_SITES = 1500, 50_000
HALF_SAMPLES = 20

Statistic = Callable[[Integers], Mapping[str, float]]
"""Metrics from some haplotypes, given as indices that apply to each of the equal sets compared."""


@dataclass(frozen=True)
class Comparison:
    """Artificial and real people at the same sites. Each set is sites x haplotypes, shuffled."""

    sites: pd.DataFrame
    artificial: BitMatrix
    train: BitMatrix
    validation: BitMatrix
    test: BitMatrix
    site_share: float
    """The share of the cohort's sites that the artificial genomes have."""
    seed: int

    @classmethod
    def of(
        cls, artificial: Cohort, train: Cohort, validation: Cohort, test: Cohort, seed: int
    ) -> Self:
        """The artificial genomes' sites are the real ones', or some of them. Many are thinned."""
        share = len(artificial.sites) / len(train.sites)
        artificial = artificial.take_sites(evenly_spaced(len(artificial.sites), MAX_SITES))
        rows = match_sites(artificial.sites, train.sites)[1]
        sets = [artificial.alleles, *(real.alleles[rows] for real in (train, validation, test))]
        rngs = np.random.default_rng(seed).spawn(len(sets))
        a, b, c, d = (_shuffled(alleles, rng) for alleles, rng in zip(sets, rngs, strict=True))
        return cls(artificial.sites, a, b, c, d, share, seed)

    def rng(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self.seed, purpose))


def _shuffled(alleles: BitMatrix, rng: np.random.Generator) -> BitMatrix:
    return alleles.take_columns(haplotypes_of(rng.permutation(alleles.columns // 2)))


def equal_sets(*sets: BitMatrix) -> list[BitMatrix]:
    """The first people of each set: as many as the smallest has, up to MAX_PEOPLE."""
    haplotypes = min(2 * MAX_PEOPLE, *(alleles.columns for alleles in sets))
    return [alleles.take_columns(np.arange(haplotypes)) for alleles in sets]


def estimate(
    statistic: Statistic,
    baseline: Statistic | None,
    haplotypes: int,
    rng: np.random.Generator,
    bounds: tuple[float, float] = (0, np.inf),
) -> pd.DataFrame:
    """Each metric with its 95% interval, beside the baseline: its value for real people.

    The standard error is the spread over random halves of the people (the delete-half jackknife).
    A bootstrap would repeat people, and so make each one its own nearest neighbour.
    """
    people, everyone = haplotypes // 2, np.arange(haplotypes)
    values = pd.Series(statistic(everyone), dtype=float)
    halves = (rng.permutation(people)[: max(people // 2, 1)] for _ in range(HALF_SAMPLES))
    spread = pd.DataFrame([statistic(haplotypes_of(half)) for half in halves]).std()
    margin = stdtrit(HALF_SAMPLES - 1, 0.975) * spread
    columns = {
        "value": values,
        "low": (values - margin).clip(*bounds),
        "high": (values + margin).clip(*bounds),
        "real": pd.Series(baseline(everyone) if baseline else {}, dtype=float),
    }
    return pd.DataFrame(columns, index=values.index).reset_index(names="metric")


def by_genomes(**tables: pd.DataFrame) -> pd.DataFrame:
    """One table, with a `genomes` column that tells whose each row is."""
    return pd.concat(tables, names=["genomes"]).reset_index(level=0).reset_index(drop=True)
