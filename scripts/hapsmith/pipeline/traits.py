"""Which traits a run is about. Reading their file here refuses a bad one before any job."""

from pathlib import Path

from hapsmith.core.errors import InputError, suggestion
from hapsmith.pipeline.config import SIMULATED, Config

DEMO_TRAITS = ("height", "disease")
MOST_TRAITS = 100


def choose_traits(config: Config) -> list[str]:
    cohort, risk = config["cohort"], config["risk"]
    if cohort["phenotypes"]:
        names = _in_file(Path(cohort["phenotypes"]), risk["traits"], risk["covariates"])
    elif cohort["genotypes"] == SIMULATED:
        names = list(risk["traits"] or DEMO_TRAITS)
    elif risk["traits"]:
        raise InputError("Config: risk.traits needs a file in cohort.phenotypes.")
    else:
        names = []
    for model in config["models"]:
        if (trait := model.get("trait")) and trait.casefold() not in map(str.casefold, names):
            remedy = suggestion(trait, names) if names else "Set cohort.phenotypes."
            raise InputError(f"Config: {model['name']} has the unknown trait {trait!r}. {remedy}")
    return names


def _in_file(path: Path, wanted: list[str] | None, covariates: list[str]) -> list[str]:
    # Every cluster job parses the Snakefile, and most runs need no pandas for that.
    from hapsmith.cohort.phenotypes import Phenotypes

    table = Phenotypes.read(path)
    names = list(dict.fromkeys(map(table.column, wanted or table.traits(covariates))))
    if len(names) > MOST_TRAITS:
        raise InputError(
            f"{path} has {len(names)} traits. Choose up to {MOST_TRAITS} in risk.traits."
        )
    samples = table.cells["sample"].tolist()
    table.covariates(covariates, samples)
    for name in names:
        table.trait(name, samples)
    return names
