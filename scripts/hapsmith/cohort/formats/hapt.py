"""Haplotypes as text, with the sites in a legend: IMPUTE's .hap, and its transpose, .hapt."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.formats.files import beside
from hapsmith.cohort.formats.records import (
    ChoosePeople,
    Record,
    SiteFilter,
    assemble,
    haploid_fault,
    refuse_duplicates,
)
from hapsmith.cohort.sheets import CHROMOSOME, POSITION, SAMPLE
from hapsmith.cohort.text import numbered_lines, numbers, read_columns
from hapsmith.core.arrays import Alleles, Flags
from hapsmith.core.bits import BitMatrix, chunks
from hapsmith.core.errors import InputError

LEGEND_COLUMNS = {
    "id": ("id", "rsid"),
    "chrom": CHROMOSOME,
    "pos": POSITION,
    "ref": ("a0", "allele0", "ref"),
    "alt": ("a1", "allele1", "alt"),
}
# In a .hap file, ? is a missing allele, - the absent one of a haploid call, and * marks unphased.
HAP_CODES = np.full(256, 9, np.int8)
HAP_CODES[list(b"01?-")] = 0, 1, -1, -2


def read_hap(path: Path, legend: Path, site_filter: SiteFilter, choose: ChoosePeople) -> Cohort:
    """A row for each site. The people are those of the .sample file beside it, in order."""
    sites, everyone = _read_legend(legend), _read_samples(path)
    kept = np.isin(everyone, choose(everyone))
    names = [name for name, keep in zip(everyone, kept, strict=True) if keep]

    def records() -> Iterator[Record]:
        lines = numbered_lines(path)
        for site in sites.itertuples(index=False):
            number, line = next(lines, (0, ""))
            if not number:
                raise InputError(f"{path} is truncated: it has fewer rows than {legend} has sites.")
            calls = _codes(line.replace("*", ""))
            if len(calls) != 2 * len(everyone) or calls.max() > 1:
                raise InputError(
                    f"{path}, line {number}: expected a 0 or 1 for each of the "
                    f"{2 * len(everyone):,} haplotypes of the people in its .sample file."
                )
            yield _hap_record(_record(site, calls[kept.repeat(2)]), line, kept, names)
        if next(lines, None):
            raise InputError(f"{path} has more rows than {legend} has sites.")

    return assemble(names, records(), site_filter, path)


def _hap_record(record: Record, line: str, kept: Flags, names: list[str]) -> Record:
    if (haploid := record.calls == HAP_CODES[ord("-")]).any():
        return record._replace(fault=haploid_fault(names[haploid.argmax() // 2]))
    if "*" not in line:
        return record
    starred = np.char.endswith(line.split(), "*").reshape(-1, 2)[kept].any(axis=1)
    doubtful = starred & (record.calls[::2] + record.calls[1::2] == 1)
    return record._replace(unphased=int(doubtful.argmax()) if doubtful.any() else None)


def _read_samples(path: Path) -> list[str]:
    source = beside(path, ".sample", ".samples")
    aliases = {"sample": (*SAMPLE, "id2", "id1")}
    table = read_columns(source, aliases, ["sample"]) if source else None
    if source is None or table is None:
        raise InputError(
            f"{path} needs a .sample file of the same name beside it, with its people in order "
            "under a header such as `sample population group sex`."
        )
    # In the Oxford layout, the row under the header gives each column's type.
    names = table["sample"].tolist()
    names = (
        names[1:] if names[:1] == ["0"] and "missing" in next(numbered_lines(source))[1] else names
    )
    refuse_duplicates(names, source)
    return names


def read_hapt(path: Path, legend: Path, site_filter: SiteFilter, choose: ChoosePeople) -> Cohort:
    """Consecutive rows make a person. Rows labelled `NAME_A` and `NAME_B` are called NAME."""
    sites = _read_legend(legend)
    labels, haplotypes = _read_haplotypes(path, len(sites), legend)
    everyone = _names(labels, path)
    kept = np.isin(everyone, choose(everyone))
    names = [name for name, keep in zip(everyone, kept, strict=True) if keep]
    alleles = haplotypes[kept.repeat(2)].transpose()
    rows = (row for run in chunks(alleles.rows, alleles.columns) for row in alleles[run].unpack())
    records = map(_record, sites.itertuples(index=False), rows)
    return assemble(names, records, site_filter, path)


def _codes(text: str) -> Alleles:
    return HAP_CODES[np.frombuffer(text.encode().translate(None, b" \t"), np.uint8)]


def _record(site: tuple[str, int, str, str, str], calls: Alleles) -> Record:
    chrom, pos, name, ref, alt = site
    return Record(chrom, pos, None if name == "." else name, ref, alt.split(","), calls)


def _read_legend(path: Path) -> pd.DataFrame:
    sites = read_columns(path, LEGEND_COLUMNS, required=["id", "pos", "ref", "alt"])
    if sites is None or sites.empty:
        raise InputError(f"{path} is not a legend: it needs sites under `id position a0 a1`.")
    sites["pos"] = numbers(sites["pos"], path, "position", whole=True).astype(int)
    if "chrom" not in sites:
        sites["chrom"] = sites["id"].str.extract(r"^(?!rs\d)([^:]+):\d", expand=False)
        # Legends mix the two kinds of id, and hold one chromosome.
        if sites["chrom"].nunique() == 1:
            sites["chrom"] = sites["chrom"].dropna().iloc[0]
    if (unplaced := sites["chrom"].isna()).any():
        raise InputError(
            f"{path}, line {unplaced.idxmax()}: the id does not give the chromosome, as "
            "15:28365618_A_G does. Change the ids, or add a `chrom` column."
        )
    return sites[["chrom", "pos", "id", "ref", "alt"]]


def _read_haplotypes(path: Path, sites: int, legend: Path) -> tuple[list[str], BitMatrix]:
    labels, rows = [], []
    for number, line in numbered_lines(path):
        _, label, rest, *_ = *line.split(maxsplit=2), "", ""
        digits = _codes(rest)
        if len(digits) != sites or digits.max() > 1 or digits.min() < 0:
            raise InputError(
                f"{path}, line {number}: expected two labels and then a 0 or 1 for each of the "
                f"{sites:,} sites in {legend}."
            )
        labels.append(label)
        rows.append(BitMatrix.pack(digits[None]))
    if not rows or len(rows) % 2:
        raise InputError(f"{path} has {len(rows)} haplotypes, and each person needs two.")
    return labels, BitMatrix.stack(rows)


def _names(labels: list[str], path: Path) -> list[str]:
    names = []
    for first, second in zip(labels[::2], labels[1::2], strict=True):
        name, other = (re.sub(r"_[AB]$", "", label) for label in (first, second))
        if name != other and (name, other) != (first, second):
            raise InputError(
                f"{path}: {first} is followed by {second}. Put _A and _B rows together."
            )
        names.append(name)
    refuse_duplicates(names, path)
    return names


def write_hapt(cohort: Cohort, path: Path, legend: Path) -> None:
    """Write `path` (.hapt.gz) and its legend. It has no header, so each row's label warns."""
    haplotypes, sites = cohort.phased_alleles().transpose(), cohort.sites
    labels = [f"{sample}_{side}" for sample in cohort.people["sample"] for side in "AB"]
    text = np.frombuffer(b" 0" * len(sites) + b"\n", np.uint8).copy()
    with gzip.GzipFile(path, "wb", compresslevel=2, mtime=0) as file:
        for row, label in enumerate(labels):
            text[1::2] = haplotypes[row : row + 1].unpack()[0] + ord("0")
            file.write(f"not_cleared {label}".encode() + text.tobytes())
    ids = sites["chrom"] + ":" + sites["pos"].astype(str) + "_" + sites["ref"] + "_" + sites["alt"]
    table = {"id": ids, "position": sites["pos"], "a0": sites["ref"], "a1": sites["alt"]}
    pd.DataFrame(table).to_csv(legend, sep=" ", index=False)
