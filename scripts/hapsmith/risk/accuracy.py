"""How well a score predicts the test people."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit

from hapsmith.core.arrays import Floats
from hapsmith.stats.regression import logistic
from hapsmith.stats.roc import area_under_curve

EVERYONE = "everyone"
RESAMPLES = 200
SMALLEST_GROUP, FEWEST_CASES = 20, 5
CALIBRATION_BINS = 10
COLUMNS = ["group", "people", "metric", "value", "low", "high"]


def measure_accuracy(
    predictions: pd.DataFrame, binary: bool, rng: np.random.Generator
) -> pd.DataFrame:
    """Metrics with 95% bootstrap intervals, for everyone and for each group that is large enough.

    `predictions` has group, observed, baseline (from covariates alone) and linear_predictor.
    """
    measure, rows = _binary if binary else _quantitative, []
    for group, people in _groups(predictions.dropna(subset=["observed", "linear_predictor"])):
        columns = people[["observed", "baseline", "linear_predictor"]].to_numpy().T
        # Cases and controls are resampled apart, so that no resample lacks either.
        strata = [np.flatnonzero(binary * columns[0] == side) for side in range(1 + binary)]
        if binary and min(map(len, strata)) < FEWEST_CASES:
            continue
        draws = (np.concatenate([rng.choice(s, len(s)) for s in strata]) for _ in range(RESAMPLES))
        bounds = pd.DataFrame([measure(*columns[:, d]) for d in draws]).quantile([0.025, 0.975])
        rows += [
            (group, len(people), metric, value, *bounds[metric])
            for metric, value in measure(*columns).items()
        ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _groups(people: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    if people["observed"].nunique() > 1:
        yield EVERYONE, people
    for group, members in people[people["group"] != ""].groupby("group"):
        if SMALLEST_GROUP <= len(members) < len(people) and members["observed"].nunique() > 1:
            yield str(group), members


def _quantitative(observed: Floats, baseline: Floats, predicted: Floats) -> dict[str, float]:
    total = observed.var() or np.nan
    r2, covariates = (1 - np.mean((observed - own) ** 2) / total for own in (predicted, baseline))
    covariance = np.mean((predicted - predicted.mean()) * observed)
    return {
        "r2": r2,
        "r2_beyond_covariates": r2 - covariates,
        "calibration_slope": covariance / predicted.var() if np.ptp(predicted) > 1e-9 else np.nan,
        "calibration_bias": float(np.mean(predicted - observed)),
    }


def _binary(cases: Floats, baseline: Floats, log_odds: Floats) -> dict[str, float]:
    auc, without = (area_under_curve(scores, cases == 1) for scores in (log_odds, baseline))
    fit = logistic(np.column_stack([np.ones(len(cases)), log_odds]), cases)
    return {
        "auc": auc,
        "auc_beyond_covariates": auc - without,
        "calibration_slope": fit.coefficients[1] if np.ptp(log_odds) > 1e-9 else np.nan,
        "calibration_bias": float(np.mean(expit(log_odds) - cases)),
    }


def calibration(predictions: pd.DataFrame) -> pd.DataFrame:
    """The mean predicted and observed trait in bins of equal size."""
    known = predictions.dropna(subset=["observed", "predicted"])
    bins = (known["predicted"].rank() - 1) * CALIBRATION_BINS // max(len(known), 1)
    return known.groupby(bins.to_numpy()).agg(
        predicted=("predicted", "mean"), observed=("observed", "mean"), error=("observed", "sem")
    )
