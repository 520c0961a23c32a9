"""The files that a run reads, and the downloads that make some of them."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from hapsmith.cohort.formats.files import companions
from hapsmith.cohort.regions import Region, parse_regions
from hapsmith.core.errors import InputError
from hapsmith.core.storage import sha256
from hapsmith.generators.kind import GUARANTEED
from hapsmith.pipeline.config import GUARANTEE, SIMULATED, Config, catalogue

FILE_KEYS = ("genotypes", "legend", "samples", "sites", "genetic_map")
AUTOSOMES = [str(number) for number in range(1, 23)]
WHOLE_CHROMOSOME_MAF = 0.01
BUILD_NAMES = {
    **dict.fromkeys(("grch37", "hg19", "b37"), "GRCh37"),
    **dict.fromkeys(("grch38", "hg38", "b38"), "GRCh38"),
}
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


def _chromosome_of(panel: Mapping[str, Any], regions: list[Region]) -> Source:
    """Of a public cohort. A whole one is fetched as it is, so that its download can be resumed."""
    source = locate({**panel, "region": list(map(str, regions))}, "")
    if not source.genotypes or not regions[0].is_whole:
        return source
    url = source.genotypes.url.replace("{chromosome}", regions[0].chromosome)
    name = f"chr{regions[0].chromosome}.{hashlib.sha256(url.encode()).hexdigest()[:12]}.vcf.gz"
    path = str(Path(source.genotypes.path).with_name(name))
    files, options = source.files | {"genotypes": path}, source.options | {"region": None}
    return Source(files, options, Download(url, path), source.sheet)


class Sources:
    def __init__(self, config: Config, results: str) -> None:
        self.config, self.results = config, results
        self.cohort = locate(config["cohort"], f"{results}/simulated")
        has_others = any(model["kind"] != GUARANTEED for model in config["models"])
        self.reference = self._public(config["reference"]) if has_others else None
        self.panel = self._panel() if config["release"]["basis"] == GUARANTEE else {}
        """The public panel's files, by the name of the job that reads each."""
        self.phenotypes = files_in(config["cohort"], ("phenotypes",))
        if config["cohort"]["genotypes"] == SIMULATED:
            self.phenotypes.setdefault("phenotypes", f"{results}/simulated/phenotypes.tsv")
        other = config["risk"]["apply_to"]
        self.scored_cohort = {"genotypes": other} if other and self.phenotypes else {}

    def _public(self, given: Mapping[str, Any] | None) -> Source | None:
        return (
            locate(self._in_full(given), f"{self.results}/simulated/reference") if given else None
        )

    def _in_full(self, given: Mapping[str, Any]) -> dict[str, Any]:
        cohort = self.config["cohort"]
        if given["genotypes"] == SIMULATED and cohort["genotypes"] != SIMULATED:
            raise InputError("Config: only the simulated cohort has a simulated reference.")
        unset = dict.fromkeys(cohort) | {"region": cohort["region"], "mirror": cohort["mirror"]}
        return unset | dict(given)

    def _panel(self) -> dict[str, Source]:
        cohort, given = self.config["cohort"], self.config["release"]["public_panel"]
        # A filter on the cohort's own frequencies would void the guarantee, so it is the panel's.
        inherited = {key: cohort[key] for key in ("min_maf", "genetic_map")}
        inherited["sites"] = cohort["sites"] if isinstance(cohort["sites"], int) else None
        panel = self._in_full(inherited | {k: v for k, v in given.items() if v is not None})
        self._refuse_unsound(panel)
        if panel["genotypes"] not in catalogue():
            return {"all": locate(panel, f"{self.results}/simulated/reference")}
        regions = parse_regions(panel["region"]) or list(map(Region, self._autosomes()))
        if (
            all(region.is_whole for region in regions)
            and not self.config["release"]["public_sites"]
        ):
            panel["min_maf"] = (
                WHOLE_CHROMOSOME_MAF if panel["min_maf"] is None else panel["min_maf"]
            )
        by_chromosome = {key: list(own) for key, own in groupby(regions, lambda r: r.chromosome)}
        if isinstance(panel["sites"], int):
            # Not by the cohort's own chromosomes, to which one donor's row could add.
            parts = len(by_chromosome) if panel["region"] else len(AUTOSOMES)
            panel["sites"] = max(panel["sites"] // parts, 2)
        return {key: _chromosome_of(panel, own) for key, own in by_chromosome.items()}

    def _autosomes(self) -> list[str]:
        """Those that the cohort may have."""
        from hapsmith.cohort.survey import chromosomes_in

        found = chromosomes_in(Path(self.config["cohort"]["genotypes"]))
        return [key for key in AUTOSOMES if key in (found or ())] or AUTOSOMES

    def _refuse_unsound(self, panel: Mapping[str, Any]) -> None:
        cohort, build = self.config["cohort"], catalogue().get(panel["genotypes"], {}).get("build")
        own = BUILD_NAMES.get(self.genome_build.lower().split(".")[0])
        if build and own and own != build:
            raise InputError(
                f"Config: the cohort is on the genome build {own}, and the public panel "
                f"{panel['genotypes']} is on {build}. 1000g-30x is on GRCh38, and "
                "1000g-phase3 on GRCh37."
            )
        ours, theirs = (Path(source["genotypes"]) for source in (cohort, panel))
        selects = panel["samples"] and (
            panel["populations"] or panel["samples"] != cohort["samples"]
        )
        if ours.is_file() and theirs.is_file() and ours.samefile(theirs) and not selects:
            raise InputError(
                "Config: release.public_panel is the cohort itself. The release copies the panel's "
                "haplotypes, so they must be public already."
            )

    @property
    def panel_parts(self) -> list[dict[str, Any]]:
        """For the plan: each part's settings, under the name that the config gives the panel."""
        given = self.config["release"]["public_panel"]
        unset = dict.fromkeys(self.config["cohort"])
        return [
            unset
            | source.settings
            | {"genotypes": given["genotypes"]}
            | ({"region": source.options["region"] or [part]} if part != "all" else {})
            for part, source in self.panel.items()
        ]

    @property
    def donors(self) -> dict[str, Any]:
        """The arguments that read the cohort without any filter across people."""
        by_list = {"sites": self.cohort.files.get("sites")}
        return self.cohort.settings | by_list | {"min_maf": None, "genetic_map": None}

    @property
    def panel_name(self) -> str | None:
        """If it is a shipped one. A user's path may say too much."""
        name = self.config["release"]["public_panel"]["genotypes"]
        return name if name in catalogue() else None

    @property
    def panel_build(self) -> str | None:
        name = self.panel_name
        return catalogue()[name]["build"] if name else self.config["cohort"]["genome_build"]

    @property
    def genome_jobs(self) -> list[str]:
        """The jobs that share the guaranteed model's chromosomes."""
        count = max(len(self.panel), min(self.chunk_jobs, len(AUTOSOMES)))
        return [f"{number + 1}-of-{count}" for number in range(count)]

    @property
    def to_fetch(self) -> dict[str, Source]:
        """By role. A download that both roles need is made once."""
        panel = {f"panel_{part}": source for part, source in self.panel.items()}
        sources = {"cohort": self.cohort, "reference": self.reference, **panel}
        roles = {
            s.genotypes: (role, s) for role, s in reversed(sources.items()) if s and s.genotypes
        }
        return dict(roles.values())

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
        source = catalogue().get(cohort["genotypes"], {})
        return cohort["genome_build"] or source.get("build", "NR")

    def input_files(self) -> list[str]:
        others = [files_in(self.config["cohort"], ("test_samples",)), self.phenotypes]
        others += [
            files_in(self.config["release"], ("public_sites",)),
            self.config["release"]["public_scores"],
        ]
        others += [source.files for source in self.panel.values()]
        others += [
            files_in(model, (*FILE_KEYS, "training_samples")) for model in self.config["models"]
        ]
        others += [
            self.reference.files if self.reference else {},
            files_in(self.config["uses"], ("array_sites",)),
        ]
        paths = [path for files in (self.cohort.files, *others) for path in files.values()]
        return list(dict.fromkeys([*paths, *self.cohort.companions]))

    def local_files(self) -> list[str]:
        """The inputs that are there at the start, and the sheets, which come at once."""
        sheets = [sheet.path for sheet in self.sheets_to_fetch.values()]
        return [p for p in self.input_files() if p in sheets or not self.is_made_by_a_job(p)]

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
        public = filter(None, [self.reference, *self.panel.values()])
        theirs = [path for source in public for path in source.companions]
        scored = [*self.scored_cohort.values(), *self.scored_companions]
        secret = files_in(self.config, ("secret",)).values()
        for path in (*self.input_files(), *theirs, *scored, *secret):
            if not (self.is_made_by_a_job(path) or Path(path).is_file()):
                raise InputError(
                    f"Config: there is no file {path}. Paths are relative to {Path.cwd()}."
                )
