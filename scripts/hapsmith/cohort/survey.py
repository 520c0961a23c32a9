"""What can be told of a genotype file without reading its calls. The Snakefile may ask."""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

import pysam

from hapsmith.cohort.formats.files import (
    BGZF_OFFSET_BITS,
    GZIP_MAGIC,
    PLINK_COMPANIONS,
    plain_suffix,
    plink_companions,
)
from hapsmith.cohort.regions import Region, chromosome_key, covers

SURVEYED_BYTES = 30_000_000
LONGEST_GAP, USUAL_CHROMOSOME = 1_000_000, 130_000_000
USUAL_SPACING, FIRST_SITES = 1000, 20
UNREADABLE = (
    OSError,
    ValueError,
    EOFError,
    LookupError,
    StopIteration,
    NotImplementedError,
    zlib.error,
)


@dataclass(frozen=True)
class Extent:
    sites: float
    megabases: float
    """A gap between two sites counts as 1 Mb at most."""


def headcount(path: Path) -> int | None:
    """None if it is no file here or is faulty, which reading it will explain."""
    with suppress(*UNREADABLE):
        if _is_plink(path):
            return count_rows(plink_companions(path)[1])
        if plain_suffix(path) == ".hapt":
            return count_rows(path) // 2
        if _is_haplotypes(path):
            return next(len(b" ".join(cells).split()) // 2 for cells, _ in _rows(path))
        if path.is_file():
            with _opened(path) as file:
                return len(file.header.samples)
    return None


def count_rows(path: Path) -> int:
    return sum(1 for _ in _rows(path))


def chromosomes_in(path: Path) -> list[str] | None:
    """Their keys. A large VCF without an index gives those of its header. None if not known."""
    with suppress(*UNREADABLE):
        is_vcf = not _is_plink(path) and not _is_haplotypes(path)
        if is_vcf and (_indexed(path) or path.stat().st_size > SURVEYED_BYTES):
            with _opened(path) as file:
                return list(map(chromosome_key, file.index or file.header.contigs)) or None
        return list(dict.fromkeys(chromosome_key(name) for name, _, _ in _places(path))) or None
    return None


def looks_unphased(path: Path) -> bool:
    """By its format, or by the first calls of a VCF."""
    with suppress(*UNREADABLE):
        if not _is_plink(path) and not _is_haplotypes(path):
            with _opened(path) as file:
                calls = (call for r in islice(file, FIRST_SITES) for call in r.samples.values())
                return any(not call.phased and set(call["GT"]) == {0, 1} for call in calls)
    return path.suffix.lower() == ".bed"


def extent_of(path: Path, regions: Sequence[Region]) -> Extent:
    """Of a large VCF, it is worked out from the start."""
    sites, length, last, share = Counter[bool](), Counter[bool](), ("", 0), 1.0
    with suppress(*UNREADABLE):
        for name, position, share in _places(path):  # noqa: B007
            inside = covers(regions, name, position)
            sites[inside] += 1
            length[inside] += min(position - last[1], LONGEST_GAP) * (name == last[0])
            last = name, position
    spacing = length.total() / sites.total() if length.total() else USUAL_SPACING
    if share == 1:
        return Extent(max(sites[True], 1), max(length[True], spacing) / 1e6)
    bases = min(length.total() / share, length_of(regions) or float("inf"))
    return Extent(bases / spacing, bases / 1e6)


def length_of(regions: Sequence[Region]) -> int:
    return sum(USUAL_CHROMOSOME if r.is_whole else r.end - r.start + 1 for r in regions)


def _is_plink(path: Path) -> bool:
    return path.suffix.lower() in PLINK_COMPANIONS


def _is_haplotypes(path: Path) -> bool:
    return plain_suffix(path) in (".hap", ".hapt")


def _indexed(path: Path) -> bool:
    return any(Path(f"{path}{suffix}").exists() for suffix in (".tbi", ".csi"))


def _opened(path: Path, **options: bool) -> pysam.VariantFile:
    # htslib's own warnings would reach the terminal.
    pysam.set_verbosity(0)
    return pysam.VariantFile(str(path), **options)


def _rows(path: Path) -> Iterator[tuple[list[bytes], int]]:
    """The first cells of each line that is no header, and the bytes of the file read so far."""
    with path.open("rb") as file:
        lines = gzip.open(file) if file.peek().startswith(GZIP_MAGIC) else file  # noqa: SIM115
        for line in lines:
            if not line.isspace() and not line.startswith(b"#"):
                yield line.split(maxsplit=6), file.tell()


def _places(path: Path) -> Iterator[tuple[str, int, float]]:
    """Each site's chromosome and position, and the share of the file that will have been seen."""
    if _is_plink(path):
        # POS is a .pvar's second column, and a .bim's last but two.
        site_file = plink_companions(path)[0]
        column = 1 if plain_suffix(site_file) == ".pvar" else -3
        yield from ((row[0].decode(), int(row[column]), 1) for row, _ in _rows(site_file))
    elif not _is_haplotypes(path):
        share = min(SURVEYED_BYTES / path.stat().st_size, 1)
        early = takewhile(lambda place: place[2] <= SURVEYED_BYTES, _records(path))
        yield from ((name, position, share) for name, position, _ in early)


def _records(path: Path) -> Iterator[tuple[str, int, int]]:
    if path.suffix.lower() == ".bcf":
        with _opened(path, drop_samples=True) as file:
            yield from ((r.chrom, r.pos, file.tell() >> BGZF_OFFSET_BITS) for r in file)
    else:
        yield from ((row[0].decode(), int(row[1]), done) for row, done in _rows(path))
