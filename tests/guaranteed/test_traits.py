import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hapsmith.core.errors import InputError
from hapsmith.guaranteed.shapes import measure_shape
from hapsmith.privacy.donors import Donors
from hapsmith.privacy.guarantee import Guarantee
from hapsmith.privacy.mechanism import Curator
from making import cohort_of
from measuring import fitted, generated, of_population, seeded_noise, world

pytestmark = pytest.mark.xdist_group("guarantee")
N = 5000
SHAPES = {
    "height": lambda rng: rng.normal(170, 9, N),
    "score": lambda rng: rng.normal(size=N),
    "log-normal": lambda rng: rng.lognormal(-6, 1.2, N),
    "age": lambda rng: rng.integers(40, 70, N),
    "year": lambda rng: rng.integers(1937, 1971, N),
    "disease": lambda rng: rng.random(N) < 0.04,
    "children": lambda rng: rng.poisson(2, N),
    "zero for half": lambda rng: rng.exponential(30, N) * (rng.random(N) < 0.5),
    "often missing": lambda rng: np.where(rng.random(N) < 0.4, np.nan, rng.gamma(3, 40, N)),
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_a_trait_keeps_its_shape_and_range(name, seed):
    real = pd.Series(SHAPES[name](np.random.default_rng(seed)), dtype=float)
    donors = Donors.of(cohort_of(np.zeros((1, 2 * N), np.int8)), real.to_frame("trait"))
    shape = measure_shape(Curator(donors, Guarantee(0.6), seeded_noise(seed)), "trait", 0.04)
    drawn, real = shape.at(stats.norm.ppf((np.arange(N) + 0.5) / N)), real.dropna()
    assert stats.ks_2samp(drawn, real, method="asymp").statistic < 0.06
    assert drawn.mean() == pytest.approx(real.mean(), abs=0.1 * real.std())
    spreads = [np.log(own).std() if name == "log-normal" else own.std() for own in (drawn, real)]
    assert spreads[0] == pytest.approx(spreads[1], rel=0.2)
    assert (drawn.min() >= 0) == (real.min() >= 0) and (drawn % 1 == 0).all() == (
        real % 1 == 0
    ).all()


def test_a_count_that_is_mostly_zero_and_thinly_spread_is_kept():
    rng = np.random.default_rng(0)
    real = pd.DataFrame({"trait": rng.integers(1, 40, 1250) * (rng.random(1250) < 0.3)})
    donors = Donors.of(cohort_of(np.zeros((1, 2500), np.int8)), real)
    shape = measure_shape(Curator(donors, Guarantee(0.6), seeded_noise()), "trait", 0.05)
    drawn = shape.at(rng.normal(size=5000))
    assert (drawn == 0).mean() == pytest.approx(0.7, abs=0.12) and 10 < drawn[drawn > 0].mean() < 35


@pytest.fixture(scope="module")
def planted():
    """One causal site, a shift between populations, and a trait that goes with age."""
    (cohort, panel), rng = world(), np.random.default_rng(0)
    site = (
        np.abs(
            np.stack([of_population(cohort, p).frequencies() for p in ("NORTH", "SOUTH", "EAST")])
            - 0.5
        )
        .max(axis=0)
        .argmin()
    )
    age, noise = rng.normal(size=(2, 2100))
    dosage = stats.zscore(cohort.genotypes([site])[:, 0])
    traits = pd.DataFrame({"genetic": dosage + noise, "age": 55 + 8 * age})
    traits["mass"] = np.exp(0.3 * (age + noise + (cohort.people["population"] == "SOUTH") * 1.5))
    return cohort, panel, traits, site


def test_correlations_group_differences_and_a_strong_effect_come_through(planted):
    cohort, panel, traits, site = planted
    model = fitted(cohort, panel, traits, 0.7, heritable=["genetic"])
    genomes, drawn = generated(model, panel)
    assert model.traits.sources == ["measured", "none", "none"]
    assert np.abs(drawn.corr("spearman") - traits.corr("spearman")).max(axis=None) < 0.12
    ours, theirs = (
        np.log(t["mass"]).groupby(c.people["population"]).mean()
        for t, c in ((drawn, genomes), (traits, cohort))
    )
    assert ours[theirs.index].to_numpy() == pytest.approx(theirs.to_numpy(), abs=0.12)
    assert np.corrcoef(genomes.genotypes([site])[:, 0], drawn["genetic"])[0, 1] > 0.45


def test_a_trait_without_genes_is_given_none_by_overfitting(planted):
    cohort, panel, traits, _ = planted
    assert fitted(cohort, panel, traits[["age"]], 0.9).traits.with_genes[0] < 0.08


def test_a_public_score_gets_the_strength_that_it_has_in_the_cohort(planted):
    cohort, panel, traits, site = planted
    scoring = (
        panel.sites.iloc[[site]].rename(columns={"ref": "alt", "alt": "ref"}).assign(weight=-25.0)
    )
    model = fitted(cohort, panel, traits[["genetic"]], scores={"genetic": scoring})
    genomes, drawn = generated(model, panel)
    assert model.traits.sources == ["public"] and "effects" not in model.spent
    assert np.corrcoef(genomes.genotypes([site])[:, 0], drawn["genetic"])[0, 1] == pytest.approx(
        0.707, abs=0.1
    )
    with pytest.raises(InputError, match="genome build"):
        fitted(
            cohort,
            panel,
            traits[["genetic"]],
            scores={"genetic": scoring.assign(pos=scoring["pos"] + 1)},
        )
