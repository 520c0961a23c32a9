"""Cohorts out as indexed VCF."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pysam

from hapsmith import __version__
from hapsmith.cohort.cohort import Cohort
from hapsmith.core.bits import chunks

NOT_CLEARED = "Not cleared for release. Keep this file as private as the cohort."


def write_vcf(cohort: Cohort, path: Path, notes: Sequence[str] = (NOT_CLEARED,)) -> None:
    """Write `path` (.vcf.gz) and its tabix index. Each note becomes a header line."""
    cohort.phased_alleles()
    _write(cohort, path, notes, "|")


def write_unphased_vcf(cohort: Cohort, path: Path) -> None:
    _write(cohort, path, [NOT_CLEARED], "/")


def _write(cohort: Cohort, path: Path, notes: Sequence[str], separator: str) -> None:
    alleles = cohort.alleles
    fixed = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
    header = [
        "##fileformat=VCFv4.2",
        f"##source=hapsmith {__version__}",
        *(f"##note={' '.join(note.split())}" for note in notes),
        *(f"##contig=<ID={name}>" for name in cohort.sites["chrom"].unique()),
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        "\t".join([*fixed, *cohort.people["sample"]]),
    ]
    blank = np.frombuffer(
        b"\t".join([f"0{separator}0".encode()] * len(cohort.people)) + b"\n", np.uint8
    )
    # pysam crashes on a path that it cannot open, where Python raises an error.
    path.write_bytes(b"")
    with pysam.BGZFile(str(path), "wb2", index=None) as file:
        file.write("\n".join([*header, ""]).encode())
        for rows in chunks(alleles.rows, alleles.columns):
            sites = cohort.sites.iloc[rows][["chrom", "pos", "id", "ref", "alt"]]
            calls = np.tile(blank, (len(sites), 1))
            calls[:, ::2] += alleles[rows].unpack().view(np.uint8)
            if cohort.missing:
                calls[:, ::2][cohort.missing[rows].unpack().repeat(2, axis=1) == 1] = ord(".")
            for site, text in zip(sites.itertuples(index=False), calls, strict=True):
                start = "\t".join([*map(str, site), ".", "PASS", ".", "GT", ""])
                file.write(start.encode() + text.tobytes())
    pysam.tabix_index(str(path), preset="vcf", force=True)
