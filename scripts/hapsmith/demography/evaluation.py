"""How well the methods recover histories that are known."""

import numpy as np
import pandas as pd

from hapsmith.core.arrays import Floats
from hapsmith.demography.histories import STARTS
from hapsmith.demography.model import METHODS, Estimate, SizeModel
from hapsmith.demography.simulations import Scenarios


def evaluate(model: SizeModel, test: Scenarios) -> dict[str, pd.DataFrame]:
    """`accuracy` and `accuracy_by_window`. The prior's mean has an error of 1."""
    test, truth, tables = model.with_outputs(test), test["log_sizes"], []
    for method in METHODS:
        sizes, low, high = model.estimate(method, test)
        found = {
            "generations_ago": STARTS,
            "error": np.mean((sizes - truth) ** 2, axis=0) / truth.var(axis=0),
            "coverage": np.mean((low <= truth) & (truth <= high), axis=0),
        }
        tables.append(pd.DataFrame({"method": method, **found}))
    windows = pd.concat(tables)
    means = windows.groupby("method", sort=False)[["error", "coverage"]].mean().reset_index()
    return {"accuracy": means, "accuracy_by_window": windows}


def recover_named(model: SizeModel, named: Scenarios) -> pd.DataFrame:
    if not named:
        return pd.DataFrame()
    found = model.estimate(model.best, named)
    return pd.concat(
        as_table(Estimate(*(values[at] for values in found))).assign(
            history=name, replicate=at, true_size=10 ** named["log_sizes"][at]
        )
        for at, name in enumerate(named["name"].tolist())
    )


def as_table(one: Estimate) -> pd.DataFrame:
    columns: dict[str, Floats] = {"size": one.sizes, "low": one.low, "high": one.high}
    return pd.DataFrame(
        {"generations_ago": STARTS} | {name: 10**logs for name, logs in columns.items()}
    )
