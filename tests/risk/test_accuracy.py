import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import r2_score, roc_auc_score

from hapsmith.risk.accuracy import measure_accuracy


@pytest.mark.parametrize("binary", [False, True])
def test_against_scikit_learn(binary):
    rng = np.random.default_rng(0)
    covariate, score = rng.normal(size=(2, 2000))
    truth = covariate + score
    observed = 1.0 * (rng.random(2000) < expit(truth)) if binary else rng.normal(truth)
    groups = np.repeat(["a", "b", "tiny"], [1000, 990, 10])
    people = {
        "group": groups,
        "observed": observed,
        "baseline": covariate,
        "linear_predictor": 2 * truth,
    }
    table = measure_accuracy(pd.DataFrame(people), binary, rng).set_index(["group", "metric"])
    peer, name = (roc_auc_score, "auc") if binary else (r2_score, "r2")
    gain = peer(observed[:1000], 2 * truth[:1000]) - peer(observed[:1000], covariate[:1000])
    assert table.loc[("a", f"{name}_beyond_covariates"), "value"] == pytest.approx(gain)
    slope = table.loc[("everyone", "calibration_slope")]
    assert 0.4 < slope["low"] < 0.5 < slope["high"] < 0.62
    assert "tiny" not in table.index
