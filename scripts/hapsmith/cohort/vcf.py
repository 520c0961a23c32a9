"""VCF and BCF in, and phased, indexed VCF out."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cyvcf2
import numpy as np
import pysam

from hapsmith import __version__
from hapsmith.arrays import Array, Integers
from hapsmith.bits import chunks
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.extract import extract_regions
from hapsmith.cohort.records import (
    ChoosePeople,
    Record,
    SiteFilter,
    assemble,
    haploid_fault,
    refuse_duplicates,
)
from hapsmith.errors import FetchError, InputError

NO_ALLELE = -2
GZIP_MAGIC = b"\x1f\x8b"
BGZF_MAGIC = GZIP_MAGIC + b"\x08\x04"
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def read_vcf(path: Path, site_filter: SiteFilter, choose: ChoosePeople) -> Cohort:
    """`choose` picks from the file's samples. An index is used for regions, and is not needed."""
    _refuse_truncated(path)
    index = next((i for s in (".csi", ".tbi") if (i := Path(f"{path}{s}")).exists()), None)
    reader = _open(path)
    samples = choose(reader.samples)
    with TemporaryDirectory() as folder:
        if site_filter.regions and index:
            extract = Path(folder, "regions.vcf.gz")
            try:
                extract_regions([(str(path), index, site_filter.regions)], samples, extract)
            except FetchError as error:
                raise InputError(f"{error} Rebuild or remove {index}.") from error
            reader = _open(extract)
        everyone = reader.samples
        chosen = np.flatnonzero(np.isin(everyone, samples))
        names = [everyone[person] for person in chosen]
        return assemble(names, _records(reader, chosen, names, path), site_filter, path)


def _refuse_truncated(path: Path) -> None:
    """htslib reads a compressed file that was cut short as if it ended there."""
    with path.open("rb") as file:
        magic = file.read(4)
        file.seek(max(path.stat().st_size - len(BGZF_END), 0))
        whole = magic != BGZF_MAGIC or file.read() == BGZF_END
    if magic.startswith(GZIP_MAGIC) and magic != BGZF_MAGIC:
        try:
            with gzip.open(path) as stream:
                stream.seek(0, 2)
        except (EOFError, OSError, zlib.error):
            whole = False
    if not whole:
        raise InputError(f"{path} is truncated: its compressed data stop early. Copy it again.")


def _open(path: Path) -> Any:
    try:
        reader = cyvcf2.VCF(str(path))
    except Exception as error:  # cyvcf2 raises bare Exceptions.
        refuse_duplicates(_header_samples(path), path)
        raise InputError(
            f"{path} is not a VCF or BCF with a valid header. Other formats go by their suffix: "
            ".bed, .pgen, .hap or .hapt."
        ) from error
    if not reader.samples:
        raise InputError(f"{path} has no samples.")
    return reader


def _header_samples(path: Path) -> list[str]:
    with pysam.BGZFile(str(path), "rb", index=None) as lines:
        last = next((line for line in lines if not line.startswith(b"##")), b"")
    return (
        last.decode(errors="replace").strip().split("\t")[9:] if last.startswith(b"#CHROM") else []
    )


def _records(reader: Any, chosen: Any, names: list[str], path: Path) -> Iterator[Record]:
    record, phase_sets = None, _PhaseSets()
    while True:
        try:
            variant = next(reader, None)
        except Exception as error:  # cyvcf2 raises bare Exceptions.
            raise _broken_record(path, record) from error
        if variant is None:
            return
        record = _record(variant, chosen, names)
        yield phase_sets.check(record, variant, chosen) if "PS" in variant.FORMAT else record


class _PhaseSets(dict[str, Array]):
    """Each person's phase set on each chromosome. Phase is unknown from one set to the next."""

    def check(self, record: Record, variant: Any, chosen: Integers) -> Record:
        if record.fault:
            return record
        sets = variant.format("PS").reshape(-1)[chosen].astype(str)
        known = self.setdefault(record.chrom, np.full(len(chosen), "", object))
        heterozygous = (record.calls[::2] == 1 - record.calls[1::2]) & (record.calls[::2] >= 0)
        broken = heterozygous & (known != "") & (known != sets)
        known[heterozygous] = sets[heterozygous]
        return record._replace(unphased=int(broken.argmax())) if broken.any() else record


def _record(variant: Any, chosen: Any, names: list[str]) -> Record:
    site = variant.CHROM, variant.POS, variant.ID, variant.REF, variant.ALT
    passed = variant.FILTER is None
    if "GT" not in variant.FORMAT:
        return Record(*site, np.empty(0, np.int8), passed, fault="the record has no GT field.")
    table = variant.genotype.array()
    if len(chosen) < len(table):
        table = table.take(chosen, axis=0)
    ploidy = table.shape[1] - 1
    calls = np.full(2 * len(table), NO_ALLELE, np.int8)
    for side in range(min(ploidy, 2)):
        calls[side::2] = table[:, side]
    first, second = calls[::2], calls[1::2]
    fault = unphased = None
    if ploidy > 2 and (extra := table[:, 2] != NO_ALLELE).any():
        fault = f"sample {names[extra.argmax()]} has more than two alleles."
    elif second.min() == NO_ALLELE and (haploid := (second == NO_ALLELE) & (first >= 0)).any():
        fault = haploid_fault(names[haploid.argmax()])
    elif calls.max() > 1:
        fault = f"sample {names[calls.argmax() // 2]} has an allele that ALT does not list."
    elif not table[:, -1].all():
        doubtful = (table[:, -1] == 0) & (first != second) & (first >= 0) & (second >= 0)
        unphased = int(doubtful.argmax()) if doubtful.any() else None
    return Record(*site, calls, passed, unphased, fault)


def _broken_record(path: Path, last: Record | None) -> InputError:
    """htslib does not say where it stopped, so look for the line after the last good one."""
    place = f"after {last.chrom}:{last.pos}" if last else "at its start"
    previous = [last.chrom, str(last.pos)] if last else ["#CHROM", "POS"]
    try:
        with pysam.BGZFile(str(path), "rb", index=None) as lines:
            starts = (line.decode(errors="replace").split("\t", 2)[:2] for line in lines)
            if previous in starts and len(broken := next(starts, [""])) == 2:
                place = f"at {':'.join(broken)}"
    except OSError:
        pass
    return InputError(f"{path} has a truncated or malformed record {place}.")


def write_vcf(cohort: Cohort, path: Path, notes: Sequence[str] = ()) -> None:
    """Write `path` (.vcf.gz) and its tabix index. Each note becomes a header line."""
    cohort.phased_alleles()
    _write(cohort, path, notes, "|")


def write_unphased_vcf(cohort: Cohort, path: Path) -> None:
    _write(cohort, path, (), "/")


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
