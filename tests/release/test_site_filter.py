import numpy as np
import pytest

from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.release.site_filter import SiteFilter, frequency_edge
from making import cohort_of

pytestmark = pytest.mark.xdist_group("site filter")


def test_no_model_releases_a_site_with_few_carriers_unless_it_is_public():
    # ALT copies among 100 donors, in homozygotes: 1, 9, 10 and 50 people carry the rarer allele.
    donors = cohort_of(np.arange(200) < np.array([2, 18, 20, 100, 182, 200])[:, None])
    rng, public = np.random.default_rng(0), donors.sites[:2].assign(alt=["G", "T"])
    for site_filter, kept in (
        (SiteFilter.of([donors], model_floor=5), [2, 3]),
        (SiteFilter.of([donors], model_floor=0, public_sites=public), [0, 3]),
    ):
        assert np.flatnonzero(site_filter.draw(donors.alleles, rng)).tolist() == kept


@pytest.fixture(scope="module")
def cohort():
    cohort = simulate_cohort(Simulation(people=1000, length=8_000_000), seed=1)
    cohort.sites["chrom"] = np.where(cohort.sites["pos"] < 4_000_000, "1", "2")
    return cohort.take_people(np.random.default_rng(0).permutation(1000))


FILTERS = {
    "minor allele": lambda c: c.alleles.minor_counts() >= 100,
    "ALT allele": lambda c: c.alleles.row_sums() >= 100,
    "one chromosome": lambda c: (c.alleles.minor_counts() >= 100) | (c.sites["chrom"] == "1"),
    "some spared": lambda c: (c.alleles.minor_counts() >= 100) | (c.sites.index % 25 == 0),
    "before ten people left": lambda c: c.alleles.minor_counts() >= 100,
}


@pytest.mark.parametrize("kind", FILTERS)
@pytest.mark.parametrize("model_floor", [0, 30])
def test_a_frequency_filter_has_no_say_in_the_list(cohort, kind, model_floor):
    """With the same random draws, the list is the one that no filter would have given."""
    passed = np.asarray(FILTERS[kind](cohort))
    people = 990 if kind == "before ten people left" else 1000
    sets = [cohort.take_people(part) for part in (slice(600), slice(600, people))]
    rule = SiteFilter.of([part.take_sites(passed) for part in sets], model_floor)
    unfiltered = SiteFilter(model_floor, rule.floor, 0, np.zeros(len(passed), bool))
    listed = unfiltered.draw_with_model(sets[0].alleles, np.random.default_rng(0))
    assert not (listed & ~passed).any()
    assert listed[cohort.alleles.minor_counts() >= 360].mean() > 0.99


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_edge_is_found_in_a_short_region_with_a_few_rare_sites_kept(seed):
    cohort = simulate_cohort(Simulation(people=1500, length=600_000), seed)
    common = cohort.alleles.is_common()  # 150 copies.
    for kept in (np.arange(len(common)) % 100 == 0, cohort.sites["pos"] < 250_000):
        part = cohort.take_sites(np.asarray(common | kept))
        assert 140 <= frequency_edge(part.sites, part.alleles.row_sums(), 3000) <= 220
    assert frequency_edge(cohort.sites, cohort.alleles.row_sums(), 3000) == 1


def test_an_unfiltered_cohort_has_no_edge(cohort):
    for length in (300, 3000, 30_000):
        part = cohort.take_sites(slice(length))
        assert frequency_edge(part.sites, part.alleles.row_sums(), 2000) == 1


def test_a_public_list_excuses_an_edge_only_if_the_cohort_has_all_of_it(cohort):
    filtered = cohort.take_sites(cohort.alleles.minor_counts() >= 100)
    sets = [filtered.take_people(part) for part in (slice(600), slice(600, None))]
    whole, wider = (
        SiteFilter.of(sets, 0, public.sites).draw(sets[0].alleles, np.random.default_rng(0))
        for public in (filtered, cohort)
    )
    assert whole.all() and not wider[filtered.alleles.minor_counts() <= 102].any()


def test_the_stated_probability_is_the_share_of_draws(cohort):
    donors = cohort.take_sites(slice(1500))
    rule, rng = SiteFilter(30, 45, 0, np.zeros(1500, bool)), np.random.default_rng(0)
    shares = np.mean([rule.draw_with_model(donors.alleles, rng) for _ in range(300)], axis=0)
    assert shares == pytest.approx(rule.probability(donors.alleles.minor_counts()), abs=0.12)
