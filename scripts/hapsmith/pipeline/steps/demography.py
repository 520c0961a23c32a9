"""Steps that train the methods on simulated histories, and apply the best to a cohort."""

import logging
from pathlib import Path
from typing import Annotated, Any

import demes
import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.core import storage
from hapsmith.core.devices import reproducible
from hapsmith.core.seeds import Seeds
from hapsmith.demography.abc import standardised
from hapsmith.demography.evaluation import evaluate, recover_named
from hapsmith.demography.histories import as_demes
from hapsmith.demography.inference import infer_for_each
from hapsmith.demography.model import SizeModel, split_scenarios
from hapsmith.demography.networks import apply_spidna, stored, train_spidna
from hapsmith.demography.simulations import Scenarios, load_scenarios
from hapsmith.demography.summaries import Task
from hapsmith.pipeline.steps.files import Outputs

log = logging.getLogger(__name__)

Shards = Annotated[Scenarios, load_scenarios]


def train_demography_network(
    shards: Shards, spidna: dict[str, Any], seeds: Seeds, threads: int, network: Path
) -> None:
    """Its outputs on the training scenarios are kept with it."""
    train = split_scenarios(shards)[0]
    inputs = train["windows"], train["gaps"]
    sizes = standardised(train["log_sizes"], train["log_sizes"])
    with reproducible(seeds("spidna"), spidna["device"], threads) as device:
        trained = train_spidna(*inputs, sizes, spidna["filters"], spidna["steps"], device)
        outputs = apply_spidna(trained, *inputs)
    storage.save(network, "network", stored(trained, "spidna") | {"outputs": outputs}, {})


def fit_demography(
    task: Task, shards: Shards, named: Shards, network: Path, seeds: Seeds
) -> Outputs:
    train, calibration, test = split_scenarios(shards)
    with reproducible(0, "cpu"):
        spidna, _ = storage.load(network, "network")
        model = SizeModel.fit(task, train, calibration, spidna, seeds("mlp"))
        log.info("the best method is %s", model.best)
        accuracy = evaluate(model, test)
        return {
            "model": model,
            **accuracy,
            "tables": {"named_histories": recover_named(model, named)},
        }


def infer_history(
    model: Path,
    train: Cohort,
    artificial: list[Cohort],
    names: list[str],
    population: str | None,
    seeds: Seeds,
) -> Outputs:
    """From the real people, whose name is the empty one, and from each model's."""
    with reproducible(0, "cpu"):
        fitted, genomes = SizeModel.load(model), dict(zip(names, artificial, strict=True))
        population, found = infer_for_each(fitted, train, genomes, population, seeds("history"))
    if refusal := found[""].refusal:
        log.warning("No history for %s. %s", population, refusal)
        graph = f"# No history. {refusal}\n"
    else:
        graph = demes.dumps(as_demes(np.log10(found[""].history["size"].to_numpy()), population))
    return {
        "history": found[""].history.reindex(columns=["generations_ago", "size", "low", "high"]),
        "demes": graph,
        "outcomes": pd.DataFrame(
            {"model": name, "population": population, "method": fitted.best, "refusal": one.refusal}
            for name, one in found.items()
        ),
        "tables": {
            f"demography_{table}": pd.concat(
                getattr(one, table).assign(model=name) for name, one in found.items()
            )
            for table in ("history", "statistics")
        },
    }
