"""Chromosome names and regions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from hapsmith.core.errors import InputError

# The most that a tabix index can address.
MAX_POSITION = 2**29 - 1


def chromosome_key(name: str) -> str:
    """The same for every spelling of a chromosome: `chr7`, `Chr7` and `7`."""
    return name.upper().removeprefix("CHR")


@dataclass(frozen=True)
class Region:
    """Positions count from 1, and both ends are included."""

    chromosome: str
    start: int = 1
    end: int = MAX_POSITION

    @classmethod
    def parse(cls, text: str) -> Self:
        """
        >>> Region.parse("chr15:27,379,578-29,625,035")
        Region(chromosome='15', start=27379578, end=29625035)
        """
        match = re.fullmatch(
            r"([\w.|+-]+)(?::(\d+)-(\d+))?", re.sub(r"(?<=\d),(?=\d{3})|\s", "", text)
        )
        if not match or (match[2] and int(match[2]) > int(match[3])):
            raise InputError(
                f"The region {text!r} is neither a chromosome nor chromosome:start-end with the "
                "start first, as in 15:27379578-29625035. Give several regions as a list."
            )
        chromosome = chromosome_key(match[1])
        return cls(chromosome, int(match[2]), int(match[3])) if match[2] else cls(chromosome)

    @property
    def is_whole(self) -> bool:
        return self == Region(self.chromosome)

    def __str__(self) -> str:
        return self.chromosome if self.is_whole else f"{self.chromosome}:{self.start}-{self.end}"


def parse_regions(setting: str | int | Sequence[str | int] | None) -> list[Region]:
    """In order along each chromosome, with overlaps merged. No region means everything."""
    if setting is None:
        return []
    texts = [setting] if isinstance(setting, str | int) else setting
    regions = [Region.parse(str(text)) for text in texts]
    chromosomes = [region.chromosome for region in regions]
    merged: list[Region] = []
    for region in sorted(regions, key=lambda r: (chromosomes.index(r.chromosome), r.start)):
        last = merged[-1] if merged else None
        if last and last.chromosome == region.chromosome and region.start <= last.end + 1:
            merged[-1] = Region(last.chromosome, last.start, max(last.end, region.end))
        else:
            merged.append(region)
    return merged


def covers(regions: Sequence[Region], chromosome: str, position: int) -> bool:
    key = chromosome_key(chromosome)
    return not regions or any(r.chromosome == key and r.start <= position <= r.end for r in regions)
