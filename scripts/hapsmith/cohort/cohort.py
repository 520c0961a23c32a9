"""The Cohort: people x biallelic SNPs, packed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from hapsmith.core import storage
from hapsmith.core.arrays import Alleles, Array, Flags, Floats, Integers, Selection, haplotypes_of
from hapsmith.core.bits import BitMatrix
from hapsmith.core.errors import InputError

ALL = slice(None)
MISSING, NO_ALT = -1, "."
SITE_TYPES = {"chrom": str, "pos": int, "id": str, "ref": str, "alt": str, "cm": float}


@dataclass(frozen=True, repr=False)
class Cohort:
    """People and their SNPs. `genotypes` and `haplotypes` unpack some sites at a time."""

    sites: pd.DataFrame
    """chrom, pos, id, ref, alt and cm, sorted by position within each chromosome."""
    people: pd.DataFrame
    """sample, population, super_population and family. An unknown label is the empty string."""
    alleles: BitMatrix
    """Sites x haplotypes, 1 for ALT. Person i owns haplotypes 2i and 2i + 1."""
    missing: BitMatrix | None = None
    """Sites x people, or None if every call is there. Both alleles of a missing call are 0."""
    unphased: str | None = None
    """Where the first unphased heterozygote is, if there is one."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.people):,} people, {len(self.sites):,} sites)"

    def haplotypes(self, sites: Selection = ALL) -> Alleles:
        """Haplotypes x sites."""
        return self.take_sites(sites).phased_alleles().unpack().T

    def genotypes(self, sites: Selection = ALL, people: Integers | None = None) -> Alleles:
        """People x sites: the number of ALT alleles, or MISSING."""
        alleles, missing = self.alleles[sites], self.missing and self.missing[sites]
        if people is not None:
            alleles = alleles.take_columns(haplotypes_of(people))
            missing = missing and missing.take_columns(people)
        pairs = alleles.unpack().view(np.uint16)
        counts = (pairs + (pairs >> 8)).astype(np.int8)
        return (counts + MISSING * missing.unpack() if missing else counts).T

    def phased_alleles(self) -> BitMatrix:
        """`alleles`, for uses that need true haplotypes."""
        if self.unphased:
            raise InputError(
                f"The cohort has unphased genotypes, first {self.unphased}. The generators need "
                "haplotypes: set `cohort.phase: beagle`. For risk scores alone, set `models: []`."
            )
        if not self.is_complete().all():
            raise InputError("These sites have missing calls. Use Cohort.complete() first.")
        return self.alleles

    def is_complete(self) -> Flags:
        """For each site, whether everyone has a call."""
        return self.is_called(0)

    def is_called(self, most_missing: float) -> Flags:
        """For each site, whether at most this share of people lack a call."""
        absent = self.missing.row_sums() if self.missing else np.zeros(len(self.sites))
        return absent <= most_missing * len(self.people)

    def complete(self) -> Self:
        """The cohort at the sites where everyone has a call."""
        return replace(self.take_sites(self.is_complete()), missing=None) if self.missing else self

    def frequencies(self) -> Floats:
        """The ALT allele's share among the calls at each site."""
        called = len(self.people) - (self.missing.row_sums() if self.missing else 0)
        return self.alleles.row_sums() / np.maximum(2 * called, 1)

    def chromosome_codes(self) -> Integers:
        return pd.factorize(self.sites["chrom"])[0]

    def take_sites(self, sites: Selection) -> Self:
        return replace(
            self,
            sites=self.sites.iloc[sites].reset_index(drop=True),
            alleles=self.alleles[sites],
            missing=self.missing[sites] if self.missing else None,
        )

    def take_people(self, people: Selection) -> Self:
        chosen = np.arange(len(self.people))[people]
        return replace(
            self,
            people=self.people.iloc[chosen].reset_index(drop=True),
            alleles=self.alleles.take_columns(haplotypes_of(chosen)),
            missing=self.missing.take_columns(chosen) if self.missing else None,
        )

    def digest(self) -> str:
        """Of the people, their labels and their alleles."""
        found = hashlib.sha256(self.people.to_csv().encode())
        found.update(self.alleles.words.data)
        return found.hexdigest()

    def save(self, folder: Path | str) -> None:
        arrays = {"alleles": self.alleles.words}
        if self.missing:
            arrays["missing"] = self.missing.words
        facts = {
            "sites": self.sites.to_dict("list"),
            "people": self.people.to_dict("list"),
            "unphased": self.unphased,
        }
        storage.save(Path(folder), "cohort", arrays, facts)

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        arrays, facts = storage.load(Path(folder), "cohort")
        people = pd.DataFrame(facts["people"], dtype=str)
        missing = BitMatrix(arrays["missing"], len(people)) if "missing" in arrays else None
        alleles = BitMatrix(arrays["alleles"], 2 * len(people))
        sites = pd.DataFrame(facts["sites"]).astype(SITE_TYPES)
        return cls(sites, people, alleles, missing, facts["unphased"])


def unlabelled_people(samples: list[str] | Array) -> pd.DataFrame:
    columns = {"sample": samples, "population": "", "super_population": "", "family": ""}
    return pd.DataFrame(columns, dtype=str)


def artificial_people(count: int) -> pd.DataFrame:
    return unlabelled_people([f"AG{number:06d}" for number in range(1, count + 1)])


def artificial_cohort(sites: pd.DataFrame, alleles: BitMatrix) -> Cohort:
    return Cohort(sites, artificial_people(alleles.columns // 2), alleles)


def end_to_end(parts: Sequence[Cohort]) -> Cohort:
    """The same people's phased chromosomes, as one cohort."""
    sites = pd.concat([part.sites for part in parts], ignore_index=True)
    return Cohort(sites, parts[0].people, BitMatrix.stack(part.phased_alleles() for part in parts))


def broad_groups(people: pd.DataFrame) -> "pd.Series[str]":
    """Each person's super-population, or population where there is none."""
    return people["super_population"].where(people["super_population"] != "", people["population"])


def rsids(sites: pd.DataFrame) -> "pd.Series[str]":
    """Each site's ID if it is dbSNP's, and otherwise NaN."""
    return sites["id"].where(sites["id"].str.fullmatch(r"rs\d+"))
