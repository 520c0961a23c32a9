"""Where one cohort's files are, or will be once they are downloaded or simulated."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hapsmith.cohort.formats.files import companions
from hapsmith.core.errors import InputError
from hapsmith.core.storage import sha256
from hapsmith.pipeline.config import SIMULATED, catalogue

FILE_KEYS = ("genotypes", "legend", "samples", "sites", "genetic_map")


@dataclass(frozen=True)
class Download:
    url: str
    path: str


@dataclass(frozen=True)
class Source:
    """A cohort's input files, by config key, and the downloads that make some of them."""

    files: dict[str, str]
    options: dict[str, Any]
    genotypes: Download | None = None
    sheet: Download | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments of `read_cohort`."""
        return self.files | self.options

    @property
    def companions(self) -> list[str]:
        return [] if self.genotypes else companions_of(self.files)

    @property
    def paths(self) -> list[str]:
        return [*self.files.values(), *self.companions]


def files_in(settings: Mapping[str, Any], keys: tuple[str, ...] = FILE_KEYS) -> dict[str, str]:
    return {key: settings[key] for key in keys if isinstance(settings.get(key), str)}


def companions_of(files: Mapping[str, Any]) -> list[str]:
    return list(map(str, companions(Path(files["genotypes"])))) if "genotypes" in files else []


def locate(cohort: Mapping[str, Any], simulated_folder: str) -> Source:
    files, given = files_in(cohort), cohort["genotypes"]
    options = {
        key: cohort[key]
        for key in ("populations", "region", "sites", "min_maf")
        if key not in files
    }
    known = catalogue()
    if given == SIMULATED:
        files["genotypes"] = f"{simulated_folder}/genotypes.vcf.gz"
        files.setdefault("samples", f"{simulated_folder}/samples.tsv")
        return Source(files, options)
    if given in known:
        if not cohort["region"]:
            raise InputError(f"Config: {given} needs a region, such as 15:27379578-29625035.")
        server = (cohort["mirror"] or known[given]["server"]).rstrip("/")
        url, folder = f"{server}/{known[given]['genotypes']}", f"resources/{given}"
        sheet = Download(f"{server}/{known[given]['samples']}", f"{folder}/samples.txt")
        files.setdefault("samples", sheet.path)
    elif re.match(r"https?://", given):
        url, folder, sheet = given, "resources/downloads", None
    else:
        return Source(files, options)
    sheet_path = Path(cohort["samples"] or "")
    people = sha256(sheet_path) if sheet_path.is_file() else files.get("samples")
    request = repr([url, cohort["region"], cohort["populations"], people])
    name = hashlib.sha256(request.encode()).hexdigest()[:12]
    suffix = (
        "vcf.gz" if cohort["region"] else re.sub(r"[^\w.]", "_", url.split("?")[0].rsplit("/")[-1])
    )
    files["genotypes"] = f"{folder}/{name}.{suffix}"
    return Source(files, options, Download(url, files["genotypes"]), sheet)


def beside_cohort(given: Mapping[str, Any], cohort: Mapping[str, Any]) -> dict[str, Any]:
    """A panel's settings in full. Its region and its mirror are the cohort's unless given."""
    if given["genotypes"] == SIMULATED and cohort["genotypes"] != SIMULATED:
        raise InputError("Config: only the simulated cohort has a simulated reference.")
    return dict.fromkeys(cohort) | {key: cohort[key] for key in ("region", "mirror")} | dict(given)
