"""What a config asks for: its models, and the files that its cohort comes from."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hapsmith.cohort.files import companions
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.errors import InputError, suggestion
from hapsmith.pipeline.config import SIMULATED, Config
from hapsmith.pipeline.layout import read_yaml

FILE_KEYS = ("genotypes", "legend", "samples", "sites", "genetic_map")
EXTERNAL = "external"
LADDER = (160, 100, 60)
CONTROLS: tuple[Config, ...] = (
    {"name": "forest-open", "kind": "forest", "min_count": 0},
    {"name": "copy", "kind": "copy"},
)
OPTIONAL_STAGES = ("l0_benchmark", "demography")
DEMO_TRAITS = ("height", "disease")
MOST_TRAITS = 100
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
    def companions(self) -> list[str]:
        return [] if self.genotypes else list(map(str, companions(Path(self.files["genotypes"]))))


def files_in(settings: Mapping[str, Any], keys: tuple[str, ...] = FILE_KEYS) -> dict[str, str]:
    return {key: settings[key] for key in keys if isinstance(settings.get(key), str)}


def locate(cohort: Mapping[str, Any], simulated_folder: str) -> Source:
    files, given = files_in(cohort), cohort["genotypes"]
    options = {key: cohort[key] for key in ("populations", "region", "sites") if key not in files}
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
    request = repr([url, cohort["region"], cohort["populations"], files.get("samples")])
    name = hashlib.sha256(request.encode()).hexdigest()[:12]
    suffix = (
        "vcf.gz" if cohort["region"] else re.sub(r"[^\w.]", "_", url.split("?")[0].rsplit("/")[-1])
    )
    files["genotypes"] = f"{folder}/{name}.{suffix}"
    return Source(files, options, Download(url, files["genotypes"]), sheet)


class Plan:
    """Models go by their file names here."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.results = f"results/{file_name(config['name'])}"
        self.cohort = locate(config["cohort"], f"{self.results}/simulated")
        self.reference = self._reference()
        self.models: dict[str, Config] = {}
        self.listed = [self._add(model) for model in config["models"]]
        self.ladders = [self._ladder(name) for name in self.listed]
        self.open_forest, self.copy = (
            self._control(control) if self.listed else control["name"] for control in CONTROLS
        )
        self.added_controls = {self.open_forest, self.copy} - set(self.listed)
        self.kinds = {name: model["kind"] for name, model in self.models.items()}
        self.external = self.of_kind(EXTERNAL)
        self.trained = [name for name in self.models if name not in self.external]
        self.phenotypes = files_in(config["cohort"], ("phenotypes",))
        if config["cohort"]["genotypes"] == SIMULATED:
            self.phenotypes.setdefault("phenotypes", f"{self.results}/simulated/phenotypes.tsv")
        self.traits = list(map(file_name, self._traits()))
        other = config["risk"]["apply_to"]
        self._check_learned_traits()
        self.scored_cohort = {"genotypes": other} if other and self.traits else {}
        useful = self.models and (self.reference or self.traits)
        possible = {"genomes": self.models, "uses": useful, "risk": self.traits}
        self.stages = [*(stage for stage, needs in possible.items() if needs), *config["include"]]

    def _reference(self) -> Source | None:
        cohort, given = self.config["cohort"], self.config["reference"]
        if not given:
            return None
        if given["genotypes"] == SIMULATED and cohort["genotypes"] != SIMULATED:
            raise InputError("Config: only the simulated cohort has a simulated reference.")
        unset = dict.fromkeys(cohort) | {"region": cohort["region"], "mirror": cohort["mirror"]}
        return locate(unset | given, f"{self.results}/simulated/reference")

    @property
    def sources_to_fetch(self) -> dict[str, Source]:
        """By role. A download that both roles need is made once."""
        sources = {"cohort": self.cohort}
        if self.reference and self.reference.genotypes != self.cohort.genotypes:
            sources["reference"] = self.reference
        return {role: source for role, source in sources.items() if source.genotypes}

    @property
    def sheets_to_fetch(self) -> dict[str, Download]:
        roles = {source.sheet: role for role, source in self.sources_to_fetch.items()}
        return {role: sheet for sheet, role in roles.items() if sheet}

    @property
    def forest_jobs(self) -> int:
        """How many jobs share a forest's chunks, which has no bearing on the result.

        It goes by the file's size. A checkpoint could count the chunks, but Snakemake does not
        look for half-written outputs among the jobs that a checkpoint adds.
        """
        path = Path(self.config["cohort"]["genotypes"])
        per_job = BYTES_PER_JOB * (
            TEXT_INFLATION if path.suffix in (".vcf", ".hap", ".hapt") else 1
        )
        by_size = path.stat().st_size // per_job if path.is_file() else 1
        return self.config["forest_jobs"] or max(by_size, 1)

    @property
    def training_lists(self) -> list[str]:
        lists = (self.models[name].get("training_samples") for name in self.external)
        return [path for path in lists if path]

    @property
    def requested_populations(self) -> list[str]:
        people = self.config["artificial_people"]
        named = [
            self.config["demography"]["population"],
            *(people if isinstance(people, Mapping) else ()),
        ]
        return [name for name in named if name]

    def refuse_absent_files(self) -> None:
        fetched = [source.genotypes for source in self.sources_to_fetch.values()]
        made = {
            download.path for download in (*fetched, *self.sheets_to_fetch.values()) if download
        }
        theirs = self.reference.companions if self.reference else []
        scored = [
            str(f) for path in self.scored_cohort.values() for f in (path, *companions(Path(path)))
        ]
        for path in (*self.input_files(), *theirs, *scored):
            if not (
                path in made
                or path.startswith(f"{self.results}/simulated/")
                or Path(path).is_file()
            ):
                raise InputError(
                    f"Config: there is no file {path}. Paths are relative to {Path.cwd()}."
                )

    @property
    def applied(self) -> list[str]:
        """The models for the applications. The added `copy` would repeat the real people."""
        return [name for name in self.models if name not in self.added_controls & {self.copy}]

    @property
    def inspected(self) -> list[str]:
        """The RBMs whose visible units are the cohort's sites and no more."""
        return [name for name in self.of_kind("rbm") if not self.models[name].get("trait")]

    @property
    def genome_build(self) -> str:
        cohort = self.config["cohort"]
        source = read_yaml("resources/sources.yaml").get(cohort["genotypes"], {})
        return cohort["genome_build"] or source.get("build", "NR")

    def _add(self, model: Config) -> str:
        name = file_name(model["name"])
        if name.casefold() in map(str.casefold, self.models):
            raise InputError(
                f"Config: the release audit needs the model name {name!r}. Rename yours."
            )
        self.models[name] = model
        return name

    def _ladder(self, name: str) -> list[str]:
        """A forest with no min_count, or with several, gets stricter siblings. Strictest first."""
        model = self.models[name]
        if model["kind"] != "forest":
            return [name]
        *stricter, own = (
            sorted(set(model["min_count"]), reverse=True)
            if model.get("min_count")
            else (*LADDER, None)
        )
        self.models[name] = model | {"min_count": own}
        siblings = (
            model | {"name": f"{model['name']}-{count}", "min_count": count} for count in stricter
        )
        return [*map(self._add, siblings), name]

    def _control(self, control: Config) -> str:
        """A listed model that is the same serves, if it makes one person for each donor."""
        for name, model in self.models.items():
            same = model | {"name": control["name"]} == control
            if same and self.config["artificial_people"] is None:
                return name
        taken = control["name"] in map(str.casefold, self.models)
        return self._add(control | {"name": f"{control['name']}-control"} if taken else control)

    def _check_learned_traits(self) -> None:
        known = [unquote(trait) for trait in self.traits]
        for model in self.models.values():
            if model.get("trait") and model["trait"].casefold() not in map(str.casefold, known):
                remedy = suggestion(model["trait"], known) if known else "Set cohort.phenotypes."
                raise InputError(
                    f"Config: {model['name']} has the unknown trait {model['trait']!r}. {remedy}"
                )

    def _traits(self) -> list[str]:
        """Reading the user's file here refuses a bad one before any job starts."""
        risk, given = self.config["risk"], self.config["cohort"]["phenotypes"]
        if not given:
            if risk["traits"] and not self.phenotypes:
                raise InputError("Config: risk.traits needs a file in cohort.phenotypes.")
            return list(risk["traits"] or DEMO_TRAITS) if self.phenotypes else []
        table = Phenotypes.read(Path(given))
        names = list(
            dict.fromkeys(map(table.column, risk["traits"] or table.traits(risk["covariates"])))
        )
        if len(names) > MOST_TRAITS:
            raise InputError(
                f"{given} has {len(names)} traits. Choose up to {MOST_TRAITS} in risk.traits."
            )
        samples = table.cells["sample"].tolist()
        table.covariates(risk["covariates"], samples)
        for name in names:
            table.trait(name, samples)
        return names

    def for_release(self) -> dict[str, Any]:
        """What the decision needs, by the models' own names."""
        names = {key: model["name"] for key, model in self.models.items()}
        return {
            "ladders": [[names[key] for key in ladder] for ladder in self.ladders],
            "open_forest": names[self.open_forest],
            "copy": names[self.copy],
            "descriptions": {names[key]: _description(model) for key, model in self.models.items()},
        }

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def options(self, model: str) -> Config:
        return {
            key: value for key, value in self.models[model].items() if key not in ("name", "kind")
        }

    def input_files(self) -> list[str]:
        others = [files_in(self.config["cohort"], ("test_samples",)), self.phenotypes]
        others.append(files_in(self.config["release"], ("public_sites",)))
        others += [
            files_in(self.models[name], (*FILE_KEYS, "training_samples")) for name in self.external
        ]
        others += [
            self.reference.files if self.reference else {},
            files_in(self.config["uses"], ("array_sites",)),
        ]
        paths = [path for files in (self.cohort.files, *others) for path in files.values()]
        return list(dict.fromkeys([*paths, *self.cohort.companions]))


def _description(model: Config) -> str:
    if model["kind"] != "forest":
        return model["kind"]
    return f"forest, min_count {'20 or less' if model['min_count'] is None else model['min_count']}"


def file_name(name: str) -> str:
    """Percent-encode what a path or Snakemake would not take as text. `unquote` undoes it."""
    return re.sub(r"[<>{}/\\%]|^\.", lambda found: f"%{ord(found[0]):02X}", name)


def any_of(names: list[str]) -> str:
    """A wildcard constraint that matches these names and nothing else."""
    return "|".join(map(re.escape, names)) or "(?!)"
