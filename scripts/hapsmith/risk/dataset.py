"""What risk scores take from a cohort: usable sites, packed genotypes, and ancestry covariates."""

import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from hapsmith import storage
from hapsmith.arrays import Array, Flags, Floats, Integers, evenly_spaced
from hapsmith.bits import chunks
from hapsmith.cohort.align import is_ambiguous
from hapsmith.cohort.cohort import SITE_TYPES, Cohort, broad_groups
from hapsmith.components import OVERSAMPLING, leading_axes
from hapsmith.errors import InputError
from hapsmith.risk.genotypes import Genotypes

log = logging.getLogger(__name__)

MOST_MISSING = 0.1
PCA_SITES, POWER_ITERATIONS = 10_000, 3
PCS, CHROMOSOMES_FOR_PCS, PEOPLE_PER_COVARIATE = 10, 5, 10
MEGABASES_FOR_PCS = 30
CHROMOSOME_GAP = 1 << 30


def genotypes_of(cohort: Cohort, sites: Integers, people: Integers | None = None) -> Genotypes:
    runs = (sites[run] for run in chunks(len(sites), cohort.alleles.columns) if len(sites))
    parts = (cohort.genotypes(run, people) for run in runs)
    count = cohort.alleles.columns // 2 if people is None else len(people)
    return Genotypes.gather(parts, count, len(sites))


@dataclass(frozen=True)
class Dataset:
    """Some of a cohort's people. The test people are a dataset of their own."""

    sites: pd.DataFrame
    people: pd.DataFrame
    """sample, group and set."""
    genotypes: Genotypes
    ancestry: Floats
    """People x covariates: principal components, or else a column for each population but one."""

    @property
    def positions(self) -> Integers:
        """On one line, with the chromosomes far apart."""
        return self.sites["pos"].to_numpy() + CHROMOSOME_GAP * pd.factorize(self.sites["chrom"])[0]

    def save(self, folder: Path) -> None:
        arrays: dict[str, Array] = {"codes": self.genotypes.codes, "ancestry": self.ancestry}
        facts = {"sites": self.sites.to_dict("list"), "people": self.people.to_dict("list")}
        storage.save(folder, "risk dataset", arrays, facts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays, facts = storage.load(folder, "risk dataset")
        people = pd.DataFrame(facts["people"], dtype=str)
        sites = pd.DataFrame(facts["sites"]).astype(SITE_TYPES)
        return cls(sites, people, Genotypes(arrays["codes"], len(people)), arrays["ancestry"])


def prepare_datasets(
    cohort: Cohort,
    sets: Array,
    min_maf: float,
    pcs: int | None,
    rng: np.random.Generator,
    portable: bool = False,
) -> tuple[Dataset, Dataset]:
    """The people to fit to, and the test people, who have no say in the sites or the axes.

    A `portable` score is for another cohort, where sites of ambiguous strand would be dropped.
    """
    fitted = sets != "test"
    usable = np.flatnonzero(_usable_sites(cohort, np.flatnonzero(fitted), min_maf))
    if portable:
        usable = usable[~is_ambiguous(cohort.sites.iloc[usable])]
    log.info(
        "%s of %s sites are common and called enough", f"{len(usable):,}", f"{len(cohort.sites):,}"
    )
    if not len(usable):
        raise InputError(
            f"No site has a minor allele frequency of {min_maf} (risk.min_maf) and calls for "
            f"{1 - MOST_MISSING:.0%} of people."
        )
    sites = cohort.sites.iloc[usable].reset_index(drop=True)
    people = cohort.people[["sample"]].assign(group=broad_groups(cohort.people), set=sets)
    known, test = (genotypes_of(cohort, usable, np.flatnonzero(side)) for side in (fitted, ~fitted))
    most = int(fitted.sum()) // PEOPLE_PER_COVARIATE
    megabases = sites.groupby([sites["chrom"], sites["pos"] // 10**6]).ngroups
    widespread = sites["chrom"].nunique() >= CHROMOSOMES_FOR_PCS or megabases >= MEGABASES_FOR_PCS
    if pcs is None and not widespread:
        # In a few regions the components are local haplotypes, and would absorb real effects.
        columns = _populations(cohort.people["population"], fitted, most)
        log.info("adjusting for %d population contrasts", columns.shape[1])
        ancestry = columns[fitted], columns[~fitted]
    else:
        ancestry = _components(known, test, min(PCS, most) if pcs is None else pcs, rng)
        log.info("adjusting for %d principal components", ancestry[0].shape[1])
    return (
        Dataset(sites, people[fitted].reset_index(drop=True), known, ancestry[0]),
        Dataset(sites, people[~fitted].reset_index(drop=True), test, ancestry[1]),
    )


def _usable_sites(cohort: Cohort, people: Integers, min_maf: float) -> Flags:
    absent = cohort.missing.counts_among(people) if cohort.missing else 0
    haplotypes = np.append(2 * people, 2 * people + 1)
    frequencies = cohort.alleles.counts_among(haplotypes) / np.maximum(
        2 * (len(people) - absent), 1
    )
    minor = np.minimum(frequencies, 1 - frequencies)
    return (minor > 0) & (minor >= min_maf) & (absent <= MOST_MISSING * len(people))


def _populations(labels: "pd.Series[str]", fitted: Flags, most: int) -> Floats:
    others = labels[fitted].value_counts().index[1 : 1 + most].to_numpy(str)
    return (labels.to_numpy(str)[:, None] == others).astype(float)


def _components(
    known: Genotypes, test: Genotypes, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Of standardised, evenly spaced sites."""
    sites = evenly_spaced(known.sites, PCA_SITES if count else 0)
    means = known.means[sites].astype(np.float32)
    known, test = known[sites], test[sites].filled_with(known.means[sites])
    scales = 1 / np.sqrt(means * (1 - means / 2))

    def standard(genotypes: Genotypes, rows: slice) -> Floats:
        return (genotypes.decode(rows) - means[rows, None]) * scales[rows, None]

    def project(genotypes: Genotypes, axes: Floats) -> Floats:
        runs = chunks(len(sites), genotypes.people)
        return np.sum([standard(genotypes, rows).T @ axes[rows] for rows in runs], axis=0)

    def loadings_of(scores: Floats) -> Floats:
        return np.vstack([standard(known, r) @ scores for r in chunks(len(sites), known.people)])

    start = rng.standard_normal((len(sites), count + OVERSAMPLING), np.float32)
    axes = leading_axes(partial(project, known), loadings_of, start, POWER_ITERATIONS)[:, :count]
    return project(known, axes).astype(float), project(test, axes).astype(float)
