"""What a config asks for: its models, traits and stages."""

import re
from collections.abc import Mapping
from typing import Any

from hapsmith.errors import InputError
from hapsmith.pipeline.config import SIMULATED, Config
from hapsmith.pipeline.secret import SECRET
from hapsmith.pipeline.sources import Sources
from hapsmith.pipeline.traits import choose_traits
from hapsmith.release.limits import LADDER

EXTERNAL = "external"
PUBLISHABLE = ("forest", "rbm", "gan")
CONTROLS: tuple[Config, ...] = (
    {"name": "forest-open", "kind": "forest", "min_count": 0},
    {"name": "copy", "kind": "copy"},
)
OPTIONAL_STAGES = ("l0_benchmark", "demography")


class Plan:
    """Models go by their file names here."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.results = results_of(config["name"])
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
        self.sources = Sources(config, self.results)
        self.traits = list(map(file_name, choose_traits(config)))
        useful = self.models and (self.sources.reference or self.traits)
        possible = {"genomes": self.models, "uses": useful, "risk": self.traits}
        self.stages = [*(stage for stage, needs in possible.items() if needs), *config["include"]]

    @property
    def secret(self) -> str | None:
        """The file that holds it."""
        simulated = self.config["cohort"]["genotypes"] == SIMULATED
        return self.config["secret"] or (None if simulated else f"{self.results}/{SECRET}")

    @property
    def filtered(self) -> list[str]:
        """The models that are measured on what they would release. The others never could."""
        return [
            name for name in self.of_kind(*PUBLISHABLE) if self.models[name].get("min_count") != 0
        ]

    @property
    def considered(self) -> list[str]:
        """Those of them that are not only there for comparison."""
        return [name for name in self.filtered if self.models[name].get("release", True)]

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

    @property
    def applied(self) -> list[str]:
        """The models for the applications. The added `copy` would repeat the real people."""
        return [name for name in self.models if name not in self.added_controls & {self.copy}]

    @property
    def inspected(self) -> list[str]:
        """The RBMs whose visible units are the cohort's sites and no more."""
        return [name for name in self.of_kind("rbm") if not self.models[name].get("trait")]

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

    def for_release(self) -> dict[str, Any]:
        """What the decision needs, by the models' own names."""
        names = {key: model["name"] for key, model in self.models.items()}
        ladders = ([key for key in ladder if key in self.considered] for ladder in self.ladders)
        return {
            "ladders": [[names[key] for key in ladder] for ladder in ladders if ladder],
            "open_forest": names[self.open_forest],
            "copy": names[self.copy],
        }

    def descriptions(self) -> dict[str, str]:
        return {model["name"]: _description(model) for model in self.models.values()}

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def options(self, model: str) -> Config:
        return {
            key: value
            for key, value in self.models[model].items()
            if key not in ("name", "kind", "release")
        }


def _description(model: Config) -> str:
    if model["kind"] != "forest":
        return model["kind"]
    return f"forest, min_count {'20 or less' if model['min_count'] is None else model['min_count']}"


def results_of(name: str) -> str:
    return f"results/{file_name(name)}"


def file_name(name: str) -> str:
    """Percent-encode what a path or Snakemake would not take as text. `unquote` undoes it."""
    return re.sub(r"[<>{}/\\%]|^\.", lambda found: f"%{ord(found[0]):02X}", name)


def any_of(names: list[str]) -> str:
    """A wildcard constraint that matches these names and nothing else."""
    return "|".join(map(re.escape, names)) or "(?!)"
