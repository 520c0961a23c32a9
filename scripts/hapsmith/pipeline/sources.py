"""The files that a run reads, and the downloads that make some of them."""

from pathlib import Path
from typing import Any

from hapsmith.core.errors import InputError
from hapsmith.generators.kind import GUARANTEED
from hapsmith.pipeline.config import GUARANTEE, SIMULATED, Config, catalogue
from hapsmith.pipeline.locating import (
    FILE_KEYS,
    Download,
    Source,
    beside_cohort,
    companions_of,
    files_in,
    locate,
)
from hapsmith.pipeline.public_panel import AUTOSOMES, PublicPanel

BYTES_PER_JOB, TEXT_INFLATION = 35_000_000, 25


class Sources:
    def __init__(self, config: Config, results: str) -> None:
        self.config, self.results = config, results
        cohort, simulated = config["cohort"], f"{results}/simulated"
        self.cohort = locate(cohort, simulated)
        self.reference = self.panel = None
        if config["reference"] and any(model["kind"] != GUARANTEED for model in config["models"]):
            self.reference = locate(
                beside_cohort(config["reference"], cohort), f"{simulated}/reference"
            )
        if config["release"]["basis"] == GUARANTEE:
            self.panel = PublicPanel(config, self.genome_build, f"{simulated}/reference")
        self.panel_parts = self.panel.parts if self.panel else {}
        self.phenotypes = files_in(cohort, ("phenotypes",))
        if cohort["genotypes"] == SIMULATED:
            self.phenotypes.setdefault("phenotypes", f"{simulated}/phenotypes.tsv")
        other = config["risk"]["apply_to"]
        self.scored_cohort = {"genotypes": other} if other and self.phenotypes else {}

    @property
    def donors(self) -> dict[str, Any]:
        """The arguments that read the cohort without any filter across people."""
        by_list = {"sites": self.cohort.files.get("sites")}
        return self.cohort.settings | by_list | {"min_maf": None, "genetic_map": None}

    @property
    def genome_jobs(self) -> list[str]:
        """The jobs that share the guaranteed model's chromosomes."""
        count = max(len(self.panel_parts), min(self.chunk_jobs, len(AUTOSOMES)))
        return [f"{number + 1}-of-{count}" for number in range(count)]

    @property
    def to_fetch(self) -> dict[str, Source]:
        """By role. A download that both roles need is made once."""
        panel = {f"panel_{part}": source for part, source in self.panel_parts.items()}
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
        others += [source.files for source in self.panel_parts.values()]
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
        public = filter(None, [self.reference, *self.panel_parts.values()])
        theirs = [path for source in public for path in source.companions]
        scored = [*self.scored_cohort.values(), *self.scored_companions]
        secret = files_in(self.config, ("secret",)).values()
        for path in (*self.input_files(), *theirs, *scored, *secret):
            if not (self.is_made_by_a_job(path) or Path(path).is_file()):
                raise InputError(
                    f"Config: there is no file {path}. Paths are relative to {Path.cwd()}."
                )
