"""The step that says, before any fitting, what a run can release and what it will take."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hapsmith.cohort.read import read_names
from hapsmith.cohort.regions import parse_regions
from hapsmith.cohort.sheets import in_populations, read_sheet, read_snp_list
from hapsmith.cohort.survey import Extent, extent_of, length_of
from hapsmith.pipeline import forecast
from hapsmith.pipeline.config import SIMULATED, Config, catalogue
from hapsmith.pipeline.forecast import Size, Work
from hapsmith.pipeline.steps.files import Outputs

log = logging.getLogger(__name__)

SITES_PER_MB = {"simulated": 5000, "all": 25_000, "common": 4500}
UNKNOWN = Size(2500, Extent(1e5, 20))


def write_plan(
    settings: Config,
    sheet: str | None,
    work: Work,
    ground: str | None,
    too_few: dict[str, str] | None,
    panel_parts: list[dict[str, Any]],
) -> Outputs:
    """`sheet` is the cohort's, which a public one downloads."""
    cohort = _size(settings["cohort"] | {"samples": sheet}, settings)
    release = settings["release"]
    cost = forecast.other_cost(cohort, work)
    if panel_parts:
        parts = [_size(part, settings) for part in panel_parts]
        sites = sum(part.extent.sites for part in parts)
        if release["public_sites"]:
            sites = min(sites, len(read_snp_list(Path(release["public_sites"]))))
        panel, people = (
            Size(parts[0].people, Extent(sites, cohort.extent.megabases)),
            settings["artificial_people"],
        )
        people = sum(people.values()) if isinstance(people, dict) else people
        download = sum(
            part.people * part.extent.megabases
            for part, own in zip(parts, panel_parts, strict=True)
            if own["genotypes"] in catalogue()
        )
        cost += forecast.guaranteed_cost(
            cohort,
            panel,
            people or max(cohort.people, panel.people),
            download * SITES_PER_MB["all"],
        )
    lines = forecast.summary(cohort, release["max_auc"], cost, ground, too_few)
    for line in lines:
        log.info("%s", line)
    return {"summary": "\n".join([*lines, ""])}


def _size(source: Mapping[str, Any], settings: Config) -> Size:
    """Of a cohort that may be yet to be simulated or downloaded."""
    name, regions = source["genotypes"], parse_regions(source["region"])
    sheet = Path(source["samples"] or "")
    if Path(name).is_file():
        keys = ("genotypes", "legend", "samples", "populations")
        found = Size(
            len(read_names(*(source[key] for key in keys))), extent_of(Path(name), regions)
        )
    elif name == SIMULATED:
        people, length = settings["simulation"]["people"], settings["simulation"]["length"] / 1e6
        found = Size(people, Extent(SITES_PER_MB[SIMULATED] * length, length))
    else:
        length = length_of(regions) / 1e6 or UNKNOWN.extent.megabases
        people = catalogue().get(name, {}).get("people", UNKNOWN.people)
        people = (
            len(in_populations(read_sheet(sheet), source["populations"]))
            if sheet.is_file()
            else people
        )
        found = Size(
            people, Extent(SITES_PER_MB["common" if source["min_maf"] else "all"] * length, length)
        )
    most = source["sites"] if isinstance(source["sites"], int) else found.extent.sites
    return Size(found.people, Extent(min(found.extent.sites, most), found.extent.megabases))
