"""PLINK 1 (.bed, .bim, .fam) and PLINK 2 (.pgen, .pvar, .psam) files."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pgenlib

from hapsmith.cohort.cohort import Cohort, unlabelled_people
from hapsmith.cohort.formats.files import plink_companions
from hapsmith.cohort.formats.records import (
    ChoosePeople,
    SiteFilter,
    passes,
    refuse_duplicates,
    refuse_too_large,
)
from hapsmith.cohort.regions import chromosome_key
from hapsmith.cohort.sheets import join_families
from hapsmith.cohort.text import numbered_lines, numbers
from hapsmith.cohort.vcf import NOT_CLEARED
from hapsmith.core.arrays import Flags, Integers
from hapsmith.core.bits import BitMatrix, chunks
from hapsmith.core.errors import InputError

BIM_COLUMNS = {6: "CHROM ID CM POS ALT REF", 5: "CHROM ID POS ALT REF"}
FAM_COLUMNS = {6: "FID IID PAT MAT SEX PHENO", 5: "FID IID PAT MAT SEX"}
BED_MAGIC = b"\x6c\x1b\x01"
# PLINK stores a haploid call as a homozygote, so only the chromosome's name tells.
HAPLOID = {"X", "Y", "M", "MT", "23", "24", "26"}
LARGEST_FAMILY = 50


def read_plink(path: Path, site_filter: SiteFilter, choose: ChoosePeople) -> Cohort:
    site_file, people_file = plink_companions(path)
    everyone, listed = _read_people(people_file), _read_sites(site_file)
    refuse_duplicates(everyone["sample"].tolist(), people_file)
    chosen = np.flatnonzero(everyone["sample"].isin(choose(everyone["sample"].tolist())))
    people, sites = everyone.iloc[chosen], site_filter.keep_rows(listed, site_file)
    if (haploid := sites["chrom"].map(chromosome_key).isin(HAPLOID)).any():
        raise InputError(
            f"{path} has chromosome {sites['chrom'][haploid].iloc[0]}, where PLINK hides haploid "
            "calls. Everyone must be diploid: leave out X, Y and MT with cohort.region."
        )
    refuse_too_large(len(people), len(sites), path)
    try:
        with _open(path, len(everyone), listed, chosen) as reader:
            alleles, missing, first = _read_calls(reader, sites.pop("allele"), len(chosen))
    except RuntimeError as error:
        raise InputError(
            f"{path} is truncated, or does not match {site_file} and {people_file}: "
            f"{' '.join(str(error).split())}"
        ) from error
    unphased = None
    if first:
        site, sample = sites.iloc[first[0]], people["sample"].iloc[first[1]]
        unphased = f"in sample {sample} at {site['chrom']}:{site['pos']}"
    sites, people = sites.reset_index(drop=True), people.reset_index(drop=True)
    return Cohort(sites, people, alleles, missing, unphased)


def _open(path: Path, people: int, sites: pd.DataFrame, chosen: Integers) -> Any:
    if path.suffix.lower() == ".bed":
        with path.open("rb") as file:
            if file.read(len(BED_MAGIC)) != BED_MAGIC:
                raise InputError(f"{path} is not a site-major PLINK .bed. Use `plink --make-bed`.")
    offsets = np.append(0, (sites["alt"].str.count(",") + 2).cumsum()).astype(np.uintp)
    return pgenlib.PgenReader(
        bytes(path),
        raw_sample_ct=people,
        variant_ct=len(sites),
        sample_subset=chosen.astype(np.uint32),
        allele_idx_offsets=offsets if offsets[-1] > 2 * len(sites) else None,
    )


def _read_calls(
    reader: Any, wanted: "pd.Series[int]", people: int
) -> tuple[BitMatrix, BitMatrix | None, tuple[int, int] | None]:
    """The alleles, the missing calls, and the first unphased heterozygote's site and person.

    `wanted` has the ALT allele's number, by the file's row.
    """
    rows, alts = wanted.index.to_numpy(np.uint32), wanted.to_numpy()
    alleles, missing = BitMatrix.zeros(len(rows), 2 * people), BitMatrix.zeros(len(rows), people)
    first = None
    for run in chunks(len(rows), 2 * people):
        calls, absent, unphased = _read_run(reader, rows[run], alts[run], people)
        alleles.words[run] = BitMatrix.pack(calls).words
        # Zeros that are never written take no memory.
        if absent.any():
            missing.words[run] = BitMatrix.pack(absent).words
        if first is None and unphased.any():
            site, person = divmod(int(unphased.argmax()), people)
            first = run.start + site, person
    return alleles, missing if missing.words.any() else None, first


def _read_run(
    reader: Any, rows: Integers, alts: Integers, people: int
) -> tuple[Flags, Flags, Flags]:
    if reader.hardcall_phase_present() or alts.max() > 1:
        codes = np.empty((len(rows), 2 * people), np.int32)
        phased = np.empty((len(rows), people), np.uint8)
        reader.read_alleles_and_phasepresent_list(rows, codes, phased)
        heterozygous = codes[:, ::2] != codes[:, 1::2]
        return codes == alts[:, None], codes[:, ::2] < 0, heterozygous & (phased == 0)
    counts = np.empty((len(rows), people), np.int8)
    reader.read_list(rows, counts)
    pairs = (counts > 0) * np.uint16(256) + (counts > 1)
    return pairs.astype("<u2", copy=False).view(bool), counts < 0, counts == 1


def _read_table(path: Path, layouts: dict[int, str]) -> pd.DataFrame:
    """Under the last line that starts with #, or without one in the PLINK 1 layout."""
    headings, rows = None, {}
    for number, line in numbered_lines(path):
        cells = line.split("\t") if "\t" in line else line.split()
        if line.startswith(("#CHROM", "#FID", "#IID")):
            headings = line[1:].split()
        elif not line.startswith("#"):
            headings = headings or layouts.get(len(cells), layouts[6]).split()
            cells = cells if len(cells) == len(headings) else line.split()
            if len(cells) != len(headings):
                raise InputError(f"{path}, line {number}: expected {' '.join(headings)}.")
            rows[number] = cells
    if not rows:
        raise InputError(f"{path} is empty.")
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=headings, dtype=str)


def _read_sites(path: Path) -> pd.DataFrame:
    table = _read_table(path, BIM_COLUMNS).rename(columns=str.lower)
    if absent := {"chrom", "pos", "id", "ref", "alt"} - set(table):
        raise InputError(f"{path} has no {absent.pop().upper()} column.")
    table["pos"] = numbers(table["pos"], path, "position", whole=True).astype(int)
    table["passed"] = table["filter"].map(passes) if "filter" in table else True
    return table.reset_index(drop=True)


def _read_people(path: Path) -> pd.DataFrame:
    table = _read_table(path, FAM_COLUMNS)
    if "IID" not in table:
        raise InputError(f"{path} has no IID column.")
    names = {"IID": "sample", "FID": "family", "PAT": "father", "MAT": "mother"}
    pedigree = table.reindex(columns=list(names), fill_value="").rename(columns=names)
    # An FID that very many share names a cohort or a population.
    sharing = pedigree.groupby("family")["sample"].transform("size")
    broad = sharing > min(LARGEST_FAMILY, len(pedigree) / 4)
    families = join_families(pedigree.assign(family=pedigree["family"].mask(broad, "")))
    return unlabelled_people(table["IID"].tolist()).assign(family=families.to_numpy())


def write_pgen(cohort: Cohort, path: Path) -> None:
    """Write `path` (.pgen), with phase, and its .pvar and .psam."""
    alleles, sites = cohort.phased_alleles(), cohort.sites[["chrom", "pos", "id", "ref", "alt"]]
    people = len(cohort.people)
    # The format cannot hold a cohort without sites.
    path.write_bytes(b"")
    if alleles.rows:
        with pgenlib.PgenWriter(
            bytes(path), people, alleles.rows, False, hardcall_phase_present=True
        ) as writer:
            for rows in chunks(alleles.rows, alleles.columns):
                writer.append_alleles_batch(
                    alleles[rows].unpack().astype(np.int32), all_phased=True
                )
    header = ["#CHROM", "POS", "ID", "REF", "ALT"]
    table = sites.to_csv(sep="\t", index=False, header=header)
    path.with_suffix(".pvar").write_text(f"##note={NOT_CLEARED}\n{table}", encoding="utf-8")
    lines = (f"{sample}\tNA\n" for sample in cohort.people["sample"])
    path.with_suffix(".psam").write_text("".join(["#IID\tSEX\n", *lines]), encoding="utf-8")
