import numpy as np
import pandas as pd
import pytest

from hapsmith.cohort.cohort import artificial_cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.generators.cohorts import LEARNED_TRAIT, draw_genomes, training_data, with_trait
from hapsmith.generators.rbm.model import Rbm, RbmOptions
from hapsmith.uses.traits import Traits, compare_associations, draw_phenotypes
from making import cohort_of, structured_alleles

EVERYONE = cohort_of(structured_alleles(2600, 1500, groups=1))
TRAIN, VALIDATION, TEST, STRANGERS = (
    EVERYONE.take_people(part) for part in np.split(np.arange(2600), [600, 1200, 2000])
)
ARTIFICIAL = artificial_cohort(STRANGERS.sites, STRANGERS.alleles)


@pytest.fixture(scope="module")
def traits(tmp_path_factory):
    rng, genotypes = (
        np.random.default_rng(0),
        EVERYONE.take_sites(abs(EVERYONE.frequencies() - 0.5) < 0.2).genotypes(),
    )
    score = genotypes[:, 0] - genotypes[:, 100]
    values = {
        "mass": 70 + score + rng.normal(size=2600),
        "ill": 1 * (score + rng.normal(size=2600) > 1),
    }
    path = tmp_path_factory.mktemp("traits") / "traits.csv"
    EVERYONE.people[["sample"]].assign(**values).to_csv(path, index=False)
    return Traits(Phenotypes.read(path), ["mass", "ill"], [])


def test_drawn_phenotypes_teach_what_real_ones_do(traits):
    drawn, real = draw_phenotypes(ARTIFICIAL, TRAIN, traits, 1), traits.of(TRAIN)
    assert drawn[["mass", "ill"]].mean().tolist() == pytest.approx(real.mean().tolist(), abs=0.15)
    assert drawn["mass"].std() == pytest.approx(real["mass"].std(), rel=0.1)
    for phenotypes, low, high in (
        (drawn, 0.9, 1.1),
        (drawn.sample(frac=1, random_state=0), 0, 0.1),
    ):
        found = compare_associations(ARTIFICIAL, phenotypes, [TRAIN, VALIDATION, TEST], traits)
        assert low <= found.metrics.set_index("metric").loc["mass: score_r2_share", "value"] < high


def test_an_rbm_learns_a_trait_as_one_more_column():
    cohort, rng = cohort_of(structured_alleles(600, 40)), np.random.default_rng(0)
    ill = 1.0 * (np.arange(600) % 3 == 0)
    data = with_trait(training_data(cohort, cohort), "ill", (ill, ill), rng)
    model = Rbm.fit(data, RbmOptions(updates=300, checkpoints=1, trait="ill"), 0)
    made = draw_genomes(model, cohort, 600, 1)
    learned = made.people[LEARNED_TRAIT].astype(int)
    real, artificial = (
        pd.DataFrame(c.genotypes()).corrwith(pd.Series(t))
        for c, t in ((cohort, ill), (made, learned))
    )
    assert len(made.sites) == 40 and learned.mean() == pytest.approx(1 / 3, abs=0.08)
    assert real.corr(artificial) > 0.95 and artificial.std() > 0.8 * real.std()
