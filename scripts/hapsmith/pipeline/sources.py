"""The files that a run reads, and the downloads that make some of them."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hapsmith.cohort.formats.files import companions
from hapsmith.core.errors import InputError
from hapsmith.core.storage import sha256
from hapsmith.pipeline.config import SIMULATED, Config, read_yaml

FILE_KEYS = ("genotypes", "legend", "samples", "sites", "genetic_map")
BYTES_PER_JOB, TEXT_INFLATION = 35_000_000, 25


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
    catalogue = read_yaml("resources/sources.yaml")
    if given == SIMULATED:
        files["genotypes"] = f"{simulated_folder}/genotypes.vcf.gz"
        files.setdefault("samples", f"{simulated_folder}/samples.tsv")
        return Source(files, options)
    if given in catalogue:
        if not cohort["region"]:
            raise InputError(f"Config: {given} needs a region, such as 15:27379578-29625035.")
        server = (cohort["mirror"] or catalogue[given]["server"]).rstrip("/")
        url, folder = f"{server}/{catalogue[given]['genotypes']}", f"resources/{given}"
        sheet = Download(f"{server}/{catalogue[given]['samples']}", f"{folder}/samples.txt")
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


class Sources:
    def __init__(self, config: Config, results: str) -> None:
        self.config, self.results = config, results
        self.cohort = locate(config["cohort"], f"{results}/simulated")
        self.reference = self._reference()
        self.phenotypes = files_in(config["cohort"], ("phenotypes",))
        if config["cohort"]["genotypes"] == SIMULATED:
            self.phenotypes.setdefault("phenotypes", f"{results}/simulated/phenotypes.tsv")
        other = config["risk"]["apply_to"]
        self.scored_cohort = {"genotypes": other} if other and self.phenotypes else {}

    def _reference(self) -> Source | None:
        cohort, given = self.config["cohort"], self.config["reference"]
        if not given:
            return None
        if given["genotypes"] == SIMULATED and cohort["genotypes"] != SIMULATED:
            raise InputError("Config: only the simulated cohort has a simulated reference.")
        unset = dict.fromkeys(cohort) | {"region": cohort["region"], "mirror": cohort["mirror"]}
        return locate(unset | given, f"{self.results}/simulated/reference")

    @property
    def to_fetch(self) -> dict[str, Source]:
        """By role. A download that both roles need is made once."""
        sources = {"cohort": self.cohort}
        if self.reference and self.reference.genotypes != self.cohort.genotypes:
            sources["reference"] = self.reference
        return {role: source for role, source in sources.items() if source.genotypes}

    @property
    def sheets_to_fetch(self) -> dict[str, Download]:
        roles = {source.sheet: role for role, source in self.to_fetch.items()}
        return {role: sheet for sheet, role in roles.items() if sheet}

    @property
    def chunk_jobs(self) -> int:
        """How many jobs share a model's chunks, which has no bearing on the result.

        It goes by the file's size. A checkpoint could count the chunks, but Snakemake does not
        look for half-written outputs among the jobs that a checkpoint adds.
        """
        path = Path(self.config["cohort"]["genotypes"])
        per_job = BYTES_PER_JOB * (
            TEXT_INFLATION if path.suffix in (".vcf", ".hap", ".hapt") else 1
        )
        by_size = path.stat().st_size // per_job if path.is_file() else 1
        return self.config["chunk_jobs"] or max(by_size, 1)

    @property
    def genome_build(self) -> str:
        cohort = self.config["cohort"]
        source = read_yaml("resources/sources.yaml").get(cohort["genotypes"], {})
        return cohort["genome_build"] or source.get("build", "NR")

    def input_files(self) -> list[str]:
        others = [files_in(self.config["cohort"], ("test_samples",)), self.phenotypes]
        others.append(files_in(self.config["release"], ("public_sites",)))
        others += [
            files_in(model, (*FILE_KEYS, "training_samples")) for model in self.config["models"]
        ]
        others += [
            self.reference.files if self.reference else {},
            files_in(self.config["uses"], ("array_sites",)),
        ]
        paths = [path for files in (self.cohort.files, *others) for path in files.values()]
        return list(dict.fromkeys([*paths, *self.cohort.companions]))

    def is_made_by_a_job(self, path: str) -> bool:
        downloads = *(s.genotypes for s in self.to_fetch.values()), *self.sheets_to_fetch.values()
        made = {download.path for download in downloads if download}
        return path in made or path.startswith(f"{self.results}/simulated/")

    @property
    def scored_companions(self) -> list[str]:
        return companions_of(self.scored_cohort)

    @property
    def identity(self) -> list[str] | None:
        """What stands for the people of a cohort that is yet to be simulated or downloaded."""
        cohort = self.config["cohort"]
        if cohort["genotypes"] == SIMULATED:
            return [f"simulated for {self.results}"]
        groups = cohort["populations"] or ["everyone"]
        names = [f"{cohort['genotypes']} {group.casefold()}" for group in groups]
        return names if self.cohort.genotypes else None

    def refuse_absent_files(self) -> None:
        theirs = self.reference.companions if self.reference else []
        scored = [*self.scored_cohort.values(), *self.scored_companions]
        secret = files_in(self.config, ("secret",)).values()
        for path in (*self.input_files(), *theirs, *scored, *secret):
            if not (self.is_made_by_a_job(path) or Path(path).is_file()):
                raise InputError(
                    f"Config: there is no file {path}. Paths are relative to {Path.cwd()}."
                )
