"""The rules that decide which sites are kept, the same for every file format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import NO_ALT, Cohort, unlabelled_people
from hapsmith.cohort.regions import MAX_POSITION, Region, chromosome_key, covers
from hapsmith.core.arrays import Alleles, Integers
from hapsmith.core.bits import CELLS_PER_CHUNK, BitMatrix
from hapsmith.core.errors import InputError

BASES = frozenset("ACGT")
# PLINK's place for array probes that map nowhere.
UNPLACED = ("0", 0)
# Imputation servers mark the sites that were typed in FILTER.
PASSING = frozenset(("PASS", ".", "GENOTYPED", "GENOTYPED_ONLY"))
SITE_COLUMNS = ["chrom", "pos", "id", "ref", "alt"]
MOST_PEOPLE, MOST_SITES, MOST_CALLS = 10**6, 10**7, 5 * 10**10
NO_SET_YET = np.iinfo(np.int64).min
ChoosePeople = Callable[[list[str]], list[str]]
"""Picks from a file's samples."""


class Record(NamedTuple):
    """One site as a reader found it."""

    chrom: str
    pos: int
    id: str | None
    ref: str
    alts: Sequence[str]
    calls: Alleles
    """An allele for each haplotype, negative where it is missing."""
    passed: bool = True
    unphased: int | None = None
    """The first person with an unphased heterozygote."""
    fault: str | None = None
    """What makes the calls unusable, should the site be kept."""
    row: int = 0
    phase_sets: Integers | None = None
    """A number for each person. Phase is unknown from one set to the next."""
    allele: int = 1
    """Which of the file's alleles is ALT."""

    def split(self) -> Iterator["Record"]:
        """A record for each ALT allele. A SNP loses the padding that a longer allele brought."""
        for allele, alt in enumerate(self.alts, start=1):
            # PLINK 1 writes 0 for an allele that nobody has.
            pos, ref, alt = self.pos, self.ref.upper(), NO_ALT if alt == "0" else alt.upper()
            differing = [
                at for at, pair in enumerate(zip(ref, alt, strict=False)) if len({*pair}) > 1
            ]
            if len(ref) == len(alt) and len(differing) == 1:
                pos, ref, alt = pos + differing[0], ref[differing[0]], alt[differing[0]]
            calls = self.calls
            if len(self.alts) > 1:
                calls = np.where(calls < 0, calls, calls == allele)
            yield self._replace(pos=pos, ref=ref, alts=[alt], calls=calls, allele=allele)

    def described(self) -> tuple[str, int, str, str, str]:
        ref, alt = self.ref.upper(), self.alts[0].upper()
        return self.chrom, self.pos, self.id or f"{self.chrom}:{self.pos}:{ref}:{alt}", ref, alt


@dataclass
class SiteFilter:
    """Keeps biallelic SNPs that were asked for, and counts the rest by reason."""

    regions: Sequence[Region] = ()
    listed: set[tuple[str, int]] | None = None
    most: int | None = None
    """How many positions to read before stopping."""
    split: bool = False
    """Keep each SNP at a position, and sites without ALT, so that no one person decides a site."""
    min_maf: float = 0
    """Only for formats whose records have their calls. It spares the memory of the others."""
    dropped: Counter[str] = field(default_factory=Counter)

    def keep(self, records: Iterable[Record], source: Path) -> Iterator[Record]:
        asked_for = (r for r in _in_order(records, source) if covers(self.regions, r.chrom, r.pos))
        positions = groupby(asked_for, key=lambda record: (record.chrom, record.pos))
        for _, together in islice(positions, self.most):
            parts = chain.from_iterable(map(Record.split, together)) if self.split else together
            judged = [(record, self._reason_to_drop(record)) for record in parts]
            # Two SNPs at one position are a multiallelic site in two records.
            alone = self.split or sum(reason is None for _, reason in judged) == 1
            for record, reason in judged:
                if reason is None and alone:
                    yield record
                else:
                    self.dropped[reason or "duplicate position"] += 1

    def keep_rows(self, sites: pd.DataFrame, source: Path) -> pd.DataFrame:
        """The same for a file that lists its sites apart. The index is their place there."""
        listed = sites[["chrom", "pos", "id", "ref", "alt", "passed"]].itertuples(index=False)
        no_calls = np.empty(0, np.int8)
        records = (
            Record(
                chrom,
                pos,
                None if name == "." else name,
                ref,
                alt.split(","),
                no_calls,
                passed,
                row=row,
            )
            for row, (chrom, pos, name, ref, alt, passed) in enumerate(listed)
        )
        kept = [(r.row, *r.described(), r.allele) for r in self.keep(records, source)]
        if not kept:
            raise _nothing_left(self, source)
        return pd.DataFrame(kept, columns=["row", *SITE_COLUMNS, "allele"]).set_index("row")

    def _reason_to_drop(self, record: Record) -> str | None:
        if (
            self.listed is not None
            and (chromosome_key(record.chrom), record.pos) not in self.listed
        ):
            return "not in the site list"
        if (record.chrom, record.pos) == UNPLACED:
            return "unplaced"
        if not record.passed:
            return "failed FILTER"
        if len(record.alts) > 1:
            return "multiallelic"
        if self.split and record.ref in BASES and record.alts == [NO_ALT]:
            return None
        if len({allele.upper() for allele in (record.ref, *record.alts)} & BASES) != 2:
            return "not a SNP"
        if self.min_maf and len(record.calls):
            frequency = np.count_nonzero(record.calls) / len(record.calls)
            return "too rare" if min(frequency, 1 - frequency) < self.min_maf else None
        return None


def _in_order(records: Iterable[Record], source: Path) -> Iterator[Record]:
    seen = set()
    for chromosome, together in groupby(records, key=lambda record: record.chrom):
        if chromosome_key(chromosome) in seen:
            raise InputError(
                f"{source} is unsorted: chromosome {chromosome} comes in separate parts. "
                "Sort it, for example with `bcftools sort`."
            )
        seen.add(chromosome_key(chromosome))
        last = 0
        for record in together:
            if not 1 <= record.pos <= MAX_POSITION and (chromosome, record.pos) != UNPLACED:
                raise InputError(
                    f"{source}: the position {chromosome}:{record.pos} is outside the supported "
                    f"range, 1 to {MAX_POSITION:,}."
                )
            if record.pos < last:
                raise InputError(
                    f"{source} has unsorted positions on chromosome {chromosome}: {record.pos} "
                    f"after {last}. Sort it, for example with `bcftools sort`."
                )
            last = record.pos
            yield record


def passes(status: str) -> bool:
    """By the FILTER column."""
    return PASSING.issuperset(status.split(";"))


def _in_one_phase_set(records: Iterable[Record]) -> Iterator[Record]:
    """A heterozygote counts as unphased if it is in another set than the person's last one."""
    for _, together in groupby(records, key=lambda record: record.chrom):
        known: Integers | None = None
        for record in together:
            if (sets := record.phase_sets) is not None:
                known = np.full_like(sets, NO_SET_YET) if known is None else known
                heterozygous = record.calls[::2] + record.calls[1::2] == 1
                broken = heterozygous & (known != NO_SET_YET) & (known != sets)
                known[heterozygous] = sets[heterozygous]
                unphased = int(broken.argmax()) if broken.any() else record.unphased
                record = record._replace(unphased=unphased, phase_sets=None)
            yield record


def refuse_too_large(people: int, sites: int, source: Path) -> None:
    if people > MOST_PEOPLE or sites > MOST_SITES or people * sites > MOST_CALLS:
        raise InputError(
            f"{source} has {people:,} people and at least {sites:,} SNPs. One run takes up to "
            f"{MOST_PEOPLE:,} people, {MOST_SITES:,} SNPs and {MOST_CALLS:,} calls. Choose fewer "
            "with cohort.region, cohort.samples or a file in cohort.sites."
        )


def refuse_duplicates(samples: Sequence[str], source: Path) -> None:
    for sample, count in Counter(samples).items():
        if count > 1:
            raise InputError(f"{source} has the duplicate sample {sample}. Rename or remove one.")


def haploid_fault(sample: str) -> str:
    return (
        f"there are haploid calls, first in sample {sample}. Everyone must be diploid: leave out "
        "X, Y and MT with cohort.region."
    )


def assemble(
    samples: list[str], records: Iterable[Record], site_filter: SiteFilter, source: Path
) -> Cohort:
    """Pack the records that pass the filter, a chunk at a time."""
    kept = _in_one_phase_set(site_filter.keep(records, source))
    sites: list[tuple[str, int, str, str, str]] = []
    alleles, missing, unphased = [], [], None
    while chunk := list(islice(kept, CELLS_PER_CHUNK // (2 * len(samples)) + 1)):
        refuse_too_large(len(samples), len(sites) + len(chunk), source)
        for record in chunk:
            place = f"{record.chrom}:{record.pos}"
            if record.fault:
                raise InputError(f"{source}, at {place}: {record.fault}")
            if unphased is None and record.unphased is not None:
                unphased = f"in sample {samples[record.unphased]} at {place}"
            sites.append(record.described())
        calls = np.stack([record.calls for record in chunk])
        absent = (calls[:, ::2] < 0) | (calls[:, 1::2] < 0)
        if absent.any():
            calls[absent.repeat(2, axis=1)] = 0
        alleles.append(BitMatrix.pack(calls))
        missing.append(BitMatrix.pack(absent))
    if not sites:
        raise _nothing_left(site_filter, source)
    table = pd.DataFrame(sites, columns=SITE_COLUMNS)
    gaps = BitMatrix.stack(missing) if any(part.words.any() for part in missing) else None
    return Cohort(table, unlabelled_people(samples), BitMatrix.stack(alleles), gaps, unphased)


def _nothing_left(site_filter: SiteFilter, source: Path) -> InputError:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in site_filter.dropped.items())
    where = " in " + ", ".join(map(str, site_filter.regions)) if site_filter.regions else ""
    cause = f"all were dropped ({reasons})" if reasons else "it has no record there"
    return InputError(f"{source} has no usable SNP{where}: {cause}.")
