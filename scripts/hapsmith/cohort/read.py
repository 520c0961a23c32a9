"""From a user's files to a Cohort, with a count of everything left out."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort, unlabelled_people
from hapsmith.cohort.formats.files import PLINK_COMPANIONS, beside, plain_suffix
from hapsmith.cohort.formats.hapt import read_hap, read_hapt
from hapsmith.cohort.formats.plink import read_plink
from hapsmith.cohort.formats.records import ChoosePeople, SiteFilter
from hapsmith.cohort.formats.vcf_reader import read_vcf
from hapsmith.cohort.genetic_map import genetic_positions
from hapsmith.cohort.regions import chromosome_key, parse_regions
from hapsmith.cohort.sheets import (
    as_in_cohort,
    in_populations,
    join_families,
    read_sheet,
    read_site_list,
)
from hapsmith.core.arrays import evenly_spaced
from hapsmith.core.errors import InputError

PathLike = str | Path
FIRST_SITES, PUBLIC_PANEL = 500, "release.public_panel"


def read_cohort(
    genotypes: PathLike,
    *,
    legend: PathLike | None = None,
    samples: PathLike | None = None,
    populations: Sequence[str] | None = None,
    region: str | Sequence[str] | None = None,
    sites: PathLike | int | set[tuple[str, int]] | None = None,
    genetic_map: PathLike | None = None,
    min_maf: float | None = None,
    role: str = "cohort",
    split: bool = False,
) -> tuple[Cohort, pd.DataFrame]:
    """The cohort and its summary (item, count). The arguments are the config's `cohort` keys.

    With `split`, a site of several alleles gives a row for each SNP.
    """
    choice = PeopleChoice(Path(genotypes), samples, populations, role)
    listed = read_site_list(Path(sites)) if isinstance(sites, str | Path) else None
    listed = sites if isinstance(sites, set) else listed
    site_filter, sheet = SiteFilter(parse_regions(region), listed, split=split), choice.sheet
    site_filter.min_maf = (min_maf or 0) * (role == PUBLIC_PANEL)
    cohort = _read_genotypes(Path(genotypes), legend, site_filter, choice)
    found = set(map(chromosome_key, cohort.sites["chrom"].unique()))
    for wanted in site_filter.regions:
        if wanted.chromosome not in found:
            raise InputError(f"{genotypes} has no usable SNP in the region {wanted}.")
    if min_maf:
        common = np.abs(cohort.frequencies() - 0.5) <= 0.5 - min_maf + 1e-12
        if not common.any():
            raise InputError(f"{genotypes} has no SNP as common as {role}.min_maf, {min_maf}.")
        site_filter.dropped["too rare"] += int((~common).sum())
        cohort = cohort.take_sites(common)
    site_filter.dropped["missing calls"] = int((~cohort.is_complete()).sum())
    if isinstance(sites, int):
        cohort = _thin(cohort, sites, site_filter.dropped)
    if sheet is not None:
        people = cohort.people[["sample"]].merge(sheet, on="sample")
        # The genotype file's families join as shared parents. A bare label could be an ID like 0.
        in_file = "file " + cohort.people["family"]
        both = people.assign(
            family="sheet " + people["family"],
            father=in_file.mask(in_file == "file ", ""),
            mother="",
        )
        cohort = replace(cohort, people=people.assign(family=join_families(both)))
    centimorgans = genetic_positions(cohort.sites, Path(genetic_map) if genetic_map else None)
    cohort = replace(cohort, sites=cohort.sites.assign(cm=centimorgans))
    return cohort, _summary(cohort, site_filter.dropped + choice.dropped)


def read_names(
    genotypes: PathLike,
    legend: PathLike | None = None,
    samples: PathLike | None = None,
    populations: Sequence[str] | None = None,
) -> list[str]:
    """The people whom `read_cohort` would keep, without reading their genotypes."""
    choice, names = PeopleChoice(Path(genotypes), samples, populations, "cohort"), []

    def note_and_stop(everyone: list[str]) -> list[str]:
        names.extend(choice(everyone))
        raise StopIteration

    with suppress(StopIteration):
        _read_genotypes(Path(genotypes), legend, SiteFilter([], None), note_and_stop)
    return names


def read_start(genotypes: Path, legend: PathLike | None = None) -> Cohort:
    """Everyone, at the file's first SNPs."""
    return _read_genotypes(genotypes, legend, SiteFilter(most=FIRST_SITES), list)


class PeopleChoice:
    """Picks from a genotype file's samples by the sheet, and counts who is left out."""

    def __init__(
        self,
        genotypes: Path,
        samples: PathLike | None,
        populations: Sequence[str] | None,
        role: str,
    ) -> None:
        if not genotypes.is_file():
            raise InputError(f"The genotype file {genotypes} does not exist.")
        self._genotypes, self._samples = genotypes, Path(str(samples))
        self._populations, self._role = populations, role
        self.sheet = read_sheet(self._samples) if samples else None
        self.dropped: Counter[str] = Counter()

    def __call__(self, names: list[str]) -> list[str]:
        described = unlabelled_people(names)
        if self.sheet is not None:
            self.sheet["sample"] = as_in_cohort(self.sheet["sample"], names, self._samples)
            described = self.sheet[self.sheet["sample"].isin(names)]
        if described.empty:
            raise InputError(
                f"No sample of {self._genotypes}, such as {names[0]}, is in {self._samples}."
            )
        chosen = in_populations(described, self._populations, self._role)
        self.dropped["not in the sample sheet"] = len(names) - len(described)
        self.dropped["in other populations"] = len(described) - len(chosen)
        return chosen["sample"].tolist()


def _read_genotypes(
    path: Path, legend: PathLike | None, site_filter: SiteFilter, choose: ChoosePeople
) -> Cohort:
    suffix = plain_suffix(path)
    if path.suffix.lower() in PLINK_COMPANIONS:
        return read_plink(path, site_filter, choose)
    if not legend and suffix not in (".hap", ".hapt"):
        return read_vcf(path, site_filter, choose)
    legend = legend or beside(path, ".legend")
    if not legend:
        raise InputError(f"{path} needs its sites. Set cohort.legend.")
    reader = read_hap if suffix == ".hap" else read_hapt
    return reader(path, Path(legend), site_filter, choose)


def _thin(cohort: Cohort, count: int, dropped: Counter[str]) -> Cohort:
    complete = np.flatnonzero(cohort.is_complete())
    if len(complete) <= count:
        return cohort
    dropped["thinned out"] = len(complete) - count
    return cohort.take_sites(complete[evenly_spaced(len(complete), count)])


def _summary(cohort: Cohort, dropped: Counter[str]) -> pd.DataFrame:
    frequencies = cohort.frequencies()[cohort.is_complete()]
    counts = {
        "people": len(cohort.people),
        "sites": len(frequencies),
        "monomorphic": int(np.isin(frequencies, (0, 1)).sum()),
        **dropped,
    }
    return pd.DataFrame(counts.items(), columns=["item", "count"])
