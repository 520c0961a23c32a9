"""The simulation study of Porsch (2018), with settings added in which sparsity is wrong."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from hapsmith.core.arrays import Floats
from hapsmith.core.genotypes import Genotypes
from hapsmith.risk.estimator import RiskScore
from hapsmith.risk.simulate import Trait, simulate_genotypes, simulate_trait

log = logging.getLogger(__name__)

TEST_PEOPLE = 2000
CAUSAL_SHARES = {"sparse": 0.001, "untyped": 0.001, "polygenic": 0.05}
TAG_R2 = 0.5
NORMS = (0, 0.5, 1, 2)


@dataclass(frozen=True, kw_only=True)
class Study:
    sites: int
    people: Sequence[int]
    methods: Sequence[str]
    settings: Sequence[str]


def run_replicate(study: Study, seed: int) -> dict[str, pd.DataFrame]:
    """The tables `l0_results` and `l0_weights`, from one set of genotypes."""
    rng = np.random.default_rng(seed)
    counts = simulate_genotypes(max(study.people) + TEST_PEOPLE, study.sites, rng)
    everyone, rows, weights = Genotypes.pack(counts), [], []
    test = Genotypes.pack(counts[-TEST_PEOPLE:])
    for setting in study.settings:
        trait = simulate_trait(everyone, max(1, round(CAUSAL_SHARES[setting] * study.sites)), rng)
        typed = np.flatnonzero((trait.effects == 0) | (setting != "untyped"))
        for people, method in product(study.people, study.methods):
            model = RiskScore(method, random_state=seed)
            model.fit(Genotypes.pack(counts[:people])[typed], trait.values[:people])
            effects = np.zeros(study.sites)
            effects[typed] = model.coef_
            place = {"setting": setting, "people": people, "method": method}
            rows.append(place | _measure(model.predict(test[typed]), effects, trait, test))
            if setting == "sparse":
                weights.append(pd.DataFrame(place | {"weight": effects[effects != 0]}))
        log.info("%s: done", setting)
    drawn = {"l0_weights": pd.concat(weights)} if weights else {}
    return {"l0_results": pd.DataFrame(rows), **drawn}


def _measure(predicted: Floats, effects: Floats, trait: Trait, test: Genotypes) -> dict[str, float]:
    """Recovery is judged on as many of the score's largest effects as there are causal sites."""
    observed, genetic = trait.values[-TEST_PEOPLE:], trait.genetic[-TEST_PEOPLE:]
    sizes = np.abs(effects) * np.sqrt(test.sums_of_squares - TEST_PEOPLE * test.means**2)
    largest = np.argsort(-sizes)[: min(len(trait.causal), np.count_nonzero(sizes))]
    columns = test.decode(np.append(trait.causal, largest))
    columns = columns - columns.mean(axis=1, keepdims=True)
    columns /= np.linalg.norm(columns, axis=1, keepdims=True).clip(min=1e-9)
    causal, chosen = np.split(columns, [len(trait.causal)])
    return {
        "r2": 1 - np.mean((observed - predicted) ** 2) / observed.var(),
        "error": float(np.var(predicted - genetic)),
        "zero_share": float(np.mean(effects == 0)),
        "causal_found": float(np.isin(trait.causal, largest).mean()),
        "causal_tagged": float(((causal @ chosen.T) ** 2 > TAG_R2).any(axis=1).mean()),
    }


def norm_shapes() -> pd.DataFrame:
    """The penalty |w|^p that each norm puts on one weight."""
    weights = np.arange(-150, 151) / 100
    return pd.concat(
        pd.DataFrame({"p": p, "weight": weights, "penalty": (weights != 0) * np.abs(weights) ** p})
        for p in NORMS
    )
