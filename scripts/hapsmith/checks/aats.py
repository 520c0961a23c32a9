"""AATS, its extension to four neighbours, and privacy loss."""

from functools import partial

import numpy as np
import pandas as pd

from hapsmith.checks.comparison import Comparison, Statistic, equal_sets, estimate
from hapsmith.core.arrays import Integers
from hapsmith.core.bits import BitMatrix
from hapsmith.core.findings import Findings
from hapsmith.stats.aats import Neighbours


def check_aats(comparison: Comparison) -> Findings:
    sets = equal_sets(comparison.test, comparison.artificial, comparison.train)
    test, artificial, real = (alleles.transpose() for alleles in sets)
    accuracy = estimate(
        partial(_accuracy, Neighbours(test, artificial)),
        partial(_accuracy, Neighbours(test, real)),
        test.rows,
        comparison.rng("aats"),
        bounds=(0, 1),
    )
    patterns = accuracy["metric"].str.isupper()
    headline = pd.concat([accuracy[~patterns], privacy_loss(comparison)])
    metrics = pd.concat([headline, accuracy[patterns]])
    return Findings(metrics, {"aats": headline, "aats_neighbours": accuracy[patterns]})


def privacy_loss(comparison: Comparison) -> pd.DataFrame:
    """AATS against test people less AATS against training people.

    The baseline is validation people.
    """
    sets = equal_sets(comparison.test, comparison.train, comparison.artificial)
    rng = comparison.rng("privacy loss")
    metrics = estimate(_loss(*sets), None, sets[0].columns, rng, bounds=(-1, 1))
    if comparison.validation.columns:
        sets = equal_sets(comparison.test, comparison.train, comparison.validation)
        metrics["real"] = _loss(*sets)(np.arange(sets[0].columns))["privacy_loss"]
    return metrics


def _accuracy(neighbours: Neighbours, chosen: Integers) -> dict[str, float]:
    patterns = neighbours.patterns(chosen, chosen)
    truth, syn = patterns["TT"], patterns["SS"]
    return {"aats": (truth + syn) / 2, "aa_truth": truth, "aa_syn": syn} | patterns


def _loss(test: BitMatrix, train: BitMatrix, artificial: BitMatrix) -> Statistic:
    haplotypes = artificial.transpose()
    with_test, with_train = (Neighbours(real.transpose(), haplotypes) for real in (test, train))
    return lambda chosen: {
        "privacy_loss": _accuracy(with_test, chosen)["aats"] - _accuracy(with_train, chosen)["aats"]
    }
