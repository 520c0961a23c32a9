"""VCF and BCF in. htslib reads the header, and turns a BCF's records into lines of text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cyvcf2
import numpy as np
import pysam

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.extract import as_line, extract_regions
from hapsmith.cohort.formats import vcf_calls
from hapsmith.cohort.formats.files import BGZF_END, BGZF_OFFSET_BITS, GZIP_MAGIC
from hapsmith.cohort.formats.records import (
    ChoosePeople,
    Record,
    SiteFilter,
    assemble,
    haploid_fault,
    passes,
    refuse_duplicates,
    refuse_too_large,
)
from hapsmith.core.errors import FetchError, InputError

BCF_MAGIC = b"BCF"
BGZF_MAGIC = GZIP_MAGIC + b"\x08\x04"
FIXED_COLUMNS, BUFFER_BYTES = 9, 1 << 18
# A file's start foretells its size only roughly, so it is refused early only at twice the limit.
FORECAST_EVERY, FORECAST_MARGIN = 10_000, 2
FAULTS = {
    vcf_calls.HAPLOID: haploid_fault,
    vcf_calls.POLYPLOID: "sample {} has more than two alleles.".format,
    vcf_calls.NOT_IN_ALT: "sample {} has an allele that ALT does not list.".format,
}


def read_vcf(path: Path, site_filter: SiteFilter, choose: ChoosePeople) -> Cohort:
    """`choose` picks from the file's samples. An index is used for regions, and is not needed."""
    _refuse_truncated(path)
    index = next((i for s in (".csi", ".tbi") if (i := Path(f"{path}{s}")).exists()), None)
    samples, source = choose(_open(path).samples), path
    with TemporaryDirectory() as folder:
        if site_filter.regions and index:
            source = Path(folder, "regions.vcf.gz")
            try:
                extract_regions([(str(path), index, site_filter.regions)], samples, source)
            except FetchError as error:
                raise InputError(f"{error} Rebuild or remove {index}.") from error
        parser = _Parser(_open(source), samples)
        return assemble(
            parser.names, _records(source, parser, site_filter, path), site_filter, path
        )


def _refuse_truncated(path: Path) -> None:
    """BGZF that was cut between two blocks is still valid gzip."""
    with path.open("rb") as file:
        magic = file.read(len(BGZF_MAGIC))
        file.seek(max(path.stat().st_size - len(BGZF_END), 0))
        if magic == BGZF_MAGIC and file.read() != BGZF_END:
            raise _damaged(path)


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is truncated or damaged: its data stop early. Copy it again.")


def _open(path: Path) -> Any:
    try:
        reader = cyvcf2.VCF(str(path))
    except Exception as error:  # cyvcf2 raises bare Exceptions.
        refuse_duplicates(_header_samples(path), path)
        raise InputError(
            f"{path} is not a VCF or BCF with a valid header, or is truncated. Other formats go "
            "by their suffix: .bed, .pgen, .hap or .hapt."
        ) from error
    if not reader.samples:
        raise InputError(f"{path} has no samples.")
    return reader


def _header_samples(path: Path) -> list[str]:
    last = next((line for line, _ in _lines(path) if not line.startswith(b"##")), b"")
    cells = last.decode(errors="replace").strip().split("\t")
    return cells[FIXED_COLUMNS:] if cells[0] == "#CHROM" else []


def _lines(path: Path) -> Iterator[tuple[bytes, float]]:
    """Each line, and the share of the file read so far."""
    size = path.stat().st_size
    with path.open("rb") as file:
        stream: Any = gzip.open(file) if file.peek().startswith(GZIP_MAGIC) else file  # noqa: SIM115
        try:
            text = io.BufferedReader(stream, BUFFER_BYTES)
            if not text.peek().startswith(BCF_MAGIC):
                yield from ((line, file.tell() / size) for line in text)
                return
            with pysam.VariantFile(str(path)) as records:
                for record in records:
                    yield as_line(record), ((records.tell() >> BGZF_OFFSET_BITS) + 1) / size
        except (EOFError, OSError, ValueError, zlib.error) as error:
            raise _damaged(path) from error


def _records(
    source: Path, parser: "_Parser", site_filter: SiteFilter, path: Path
) -> Iterator[Record]:
    whole_file = not site_filter.regions and site_filter.listed is None
    lines = (item for item in _lines(source) if not item[0].isspace())
    # A second header is malformed: its samples might be in another order.
    body = dropwhile(lambda item: item[0].startswith(b"#"), lines)
    for count, (line, share) in enumerate(body, start=1):
        if whole_file and count % FORECAST_EVERY == 0:
            expected = (count - site_filter.dropped.total()) / share
            refuse_too_large(len(parser.names), int(expected / FORECAST_MARGIN), path)
        try:
            yield parser.parse(line)
        except ValueError as error:
            place = b":".join(line.split(maxsplit=2)[:2]).decode(errors="replace")[:40]
            raise InputError(
                f"{path} has a truncated or malformed record at {place}. It needs a column for "
                f"each of the {len(parser.places):,} samples, with calls such as 0|1."
            ) from error


class _Parser:
    """Lines to records of the chosen people. A malformed line raises ValueError."""

    def __init__(self, header: Any, chosen: list[str]) -> None:
        everyone = header.samples
        self.kept = np.isin(everyone, chosen)
        self.names = [name for name, keep in zip(everyone, self.kept, strict=True) if keep]
        self.places = np.where(self.kept, self.kept.cumsum() - 1, vcf_calls.NOBODY)
        self._declares_sets = "##FORMAT=<ID=PS," in header.raw_header

    def parse(self, line: bytes) -> Record:
        *fixed, columns = line.rstrip().split(b"\t", FIXED_COLUMNS)
        chrom, pos, name, ref, alt, _, status, _, layout = (
            c.decode(errors="replace") for c in fixed
        )
        site = chrom, int(pos), None if name == "." else name, ref, alt.split(",")
        passed, fields = passes(status), layout.split(":")
        if "GT" not in fields:
            return Record(*site, np.empty(0, np.int8), passed, fault="the record has no GT field.")
        text = np.frombuffer(columns + b"\t", np.uint8)
        calls, fault, at_fault, unphased = vcf_calls.parse_calls(
            text, fields.index("GT"), self.places, len(self.names), alt.count(",") + 2
        )
        if fault == vcf_calls.MALFORMED:
            raise ValueError("a sample's column is absent or is no genotype")
        if fault:
            return Record(*site, calls, passed, fault=FAULTS[fault](self.names[at_fault]))
        record = Record(*site, calls, passed, None if unphased == vcf_calls.NOBODY else unphased)
        if "PS" in fields:
            sets = vcf_calls.hash_subfields(text, fields.index("PS"), len(self.places))
            return record._replace(phase_sets=sets[self.kept])
        # Phased calls that name no set are one set of their own.
        unnamed = np.zeros(len(self.names), np.int64) if self._declares_sets else None
        return record._replace(phase_sets=unnamed)
