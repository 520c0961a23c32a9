"""Whether a cohort is too small for any audit, which is known before the first job."""

import math
from contextlib import suppress
from pathlib import Path

from hapsmith.core.errors import InputError
from hapsmith.pipeline.config import SIMULATED, Config
from hapsmith.release.limits import MIN_PANEL


def too_few_to_audit(config: Config) -> dict[str, str] | None:
    """The `reason` and the `remedy`, if the attacker cannot be given people enough."""
    share = config["split"]["validation"]
    people = _most_people(config, enough=MIN_PANEL / share if share else math.inf)
    if people is None or (panel := math.ceil(share * people)) >= MIN_PANEL:
        return None
    needed = (
        f"an audit needs {math.ceil(MIN_PANEL / share):,} people or more"
        if share
        else "split.validation must be above 0"
    )
    return {
        "reason": f"The attacker's panel has {panel} people, and needs {MIN_PANEL}.",
        "remedy": f"Name a public panel in release.public_panel. Without one, {needed}.",
    }


def _most_people(config: Config, enough: float) -> int | None:
    """No more than this many will be read. None if the cohort is yet to be downloaded."""
    cohort = config["cohort"]
    if cohort["genotypes"] == SIMULATED:
        return int(config["simulation"]["people"])
    # Every cluster job parses the Snakefile, so these are imported only if they can matter.
    from hapsmith.cohort.survey import headcount

    people = headcount(Path(cohort["genotypes"])) if Path(cohort["genotypes"]).is_file() else None
    if people is not None and people >= enough and Path(cohort["samples"] or "").is_file():
        from hapsmith.cohort.sheets import in_populations, read_sheet

        with suppress(InputError):
            sheet = in_populations(read_sheet(Path(cohort["samples"])), cohort["populations"])
            return min(people, len(sheet))
    return people
