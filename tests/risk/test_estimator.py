import numpy as np
import pytest
import sklearn
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from hapsmith import RiskScore
from hapsmith.core.dosages import Dosages
from hapsmith.core.genotypes import Genotypes

pytestmark = pytest.mark.xdist_group("estimator")

RNG = np.random.default_rng(0)
COUNTS, AGE = RNG.binomial(2, 0.3, (2000, 200)), RNG.normal(size=2000)
LIABILITY = COUNTS[:, 3] - COUNTS[:, 90] + RNG.normal(size=2000)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    assert sum(check["status"] == "passed" for check in check_estimator(RiskScore())) > 45


def test_cross_validation_with_covariates():
    arguments = RiskScore(), COUNTS, LIABILITY + 2 * AGE
    at_their_means = cross_val_score(*arguments, params={"covariates": AGE})
    with sklearn.config_context(enable_metadata_routing=True):
        routed = cross_val_score(*arguments, params={"covariates": AGE})
    # The variances are 0.84 from the two sites, 4 from age and 1 from noise.
    assert [at_their_means.mean(), routed.mean()] == pytest.approx([0.144, 0.829], abs=0.04)


def test_cross_validation_with_the_cases_sorted_together():
    def scores(threshold, **options):
        order = np.argsort(threshold >= LIABILITY, kind="stable")
        return cross_val_score(
            RiskScore(), COUNTS[order], 1 * (LIABILITY[order] > threshold), **options
        )

    assert scores(0).mean() == pytest.approx(scores(0, cv=StratifiedKFold()).mean(), abs=0.04)
    with pytest.warns(UserWarning, match="0 cases"):
        rare = scores(1.4)
    assert rare[0] == 0.5 and rare[1:].mean() > 0.6


@pytest.mark.parametrize("method", ["l0", "ridge"])
def test_dosages_give_what_the_same_calls_do(method):
    counts = np.where(RNG.random(COUNTS.shape) < 0.02, -1, COUNTS)
    calls, dosages = (
        RiskScore(method).fit(kind.pack(counts), LIABILITY) for kind in (Genotypes, Dosages)
    )
    assert dosages.coef_ == pytest.approx(calls.coef_, abs=0.005)
    halved = RiskScore(method).fit(np.where(counts < 0, np.nan, counts / 2), LIABILITY)
    assert halved.coef_[3] == pytest.approx(2 * calls.coef_[3], rel=0.05)
