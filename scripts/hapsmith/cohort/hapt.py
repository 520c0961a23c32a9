""".hapt files: one haplotype a row after two label columns, with the sites in a legend."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from hapsmith.bits import BitMatrix, chunks
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.records import Record, SiteFilter, assemble, refuse_duplicates
from hapsmith.cohort.sheets import CHROMOSOME, POSITION
from hapsmith.cohort.text import numbered_lines, numbers, read_columns
from hapsmith.cohort.vcf import ChoosePeople
from hapsmith.errors import InputError

LEGEND_COLUMNS = {
    "id": ("id", "rsid"),
    "chrom": CHROMOSOME,
    "pos": POSITION,
    "ref": ("a0", "allele0", "ref"),
    "alt": ("a1", "allele1", "alt"),
}


def read_hapt(path: Path, legend: Path, site_filter: SiteFilter, choose: ChoosePeople) -> Cohort:
    """Consecutive rows make a person. Rows labelled `NAME_A` and `NAME_B` are called NAME."""
    sites = _read_legend(legend)
    labels, haplotypes = _read_haplotypes(path, len(sites), legend)
    everyone = _names(labels, path)
    kept = np.isin(everyone, choose(everyone))
    names = [name for name, keep in zip(everyone, kept, strict=True) if keep]
    alleles = haplotypes[kept.repeat(2)].transpose()
    return assemble(names, _records(sites, alleles), site_filter, path)


def _read_legend(path: Path) -> pd.DataFrame:
    sites = read_columns(path, LEGEND_COLUMNS, required=["id", "pos", "ref", "alt"])
    if sites is None or sites.empty:
        raise InputError(f"{path} is not a legend: it needs sites under `id position a0 a1`.")
    sites["pos"] = numbers(sites["pos"], path, "position", whole=True).astype(int)
    if "chrom" not in sites:
        sites["chrom"] = sites["id"].str.extract(r"^(?!rs\d)([^:]+):\d", expand=False)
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
        digits = np.frombuffer("".join(rest.split()).encode(), np.uint8) - ord("0")
        if len(digits) != sites or digits.max() > 1:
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


def _records(sites: pd.DataFrame, alleles: BitMatrix) -> Iterator[Record]:
    for rows in chunks(alleles.rows, alleles.columns):
        facts = sites.iloc[rows].itertuples(index=False)
        for (chrom, pos, name, ref, alt), calls in zip(facts, alleles[rows].unpack(), strict=True):
            yield Record(chrom, pos, None if name == "." else name, ref, alt.split(","), calls)
