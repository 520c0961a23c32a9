import numpy as np
import pytest

from hapsmith.bits import r_squared
from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.generators import chain, load_model
from hapsmith.generators.choice import choose_generator
from hapsmith.generators.cohorts import draw_genomes, training_data
from hapsmith.generators.forest import fitting
from hapsmith.generators.forest.model import Forest, ForestOptions
from making import data_of, structured_alleles


def fitted(kind, settings, data):
    generator, options = choose_generator(kind, settings, data)
    return generator.fit(data, options, 1)


@pytest.fixture(scope="module")
def linked():
    cohort = simulate_cohort(Simulation(people=400, length=500_000), seed=1)
    return cohort.take_sites(np.flatnonzero(cohort.alleles.is_common())[:500])


def share_of_ld(made, cohort, shift=0):
    """Between sites on either side of every hundredth, or of places `shift` further on."""
    joins, lags = np.arange(100, 500, 100)[:, None, None] + shift, np.arange(1, 16)
    pairs = [
        sites.ravel() for sites in np.broadcast_arrays(joins - lags[:, None], joins + lags - 1)
    ]
    return r_squared(made, pairs).mean() / r_squared(cohort.alleles, pairs).mean()


def test_a_forests_ld_runs_on_across_the_joins(linked, monkeypatch):
    def made(lead_in):
        monkeypatch.setattr(fitting, "LEAD_IN", lead_in)
        options = ForestOptions(min_count=0, chunk_sites=100)
        return Forest.fit(training_data(linked, linked), options, 1).sample(1000, 2).alleles

    assert share_of_ld(made(150), linked) == pytest.approx(1, abs=0.12)
    assert share_of_ld(made(0), linked) < 0.5


def test_a_chain_has_as_much_ld_across_its_joins_as_within_links(linked, monkeypatch):
    monkeypatch.setattr(chain, "OVERLAP", 64)
    model = fitted("rbm", {"chunk_sites": 100, "updates": 300}, training_data(linked, linked))
    made = model.sample(500, 2).alleles
    assert share_of_ld(made, linked) > 0.85 * share_of_ld(made, linked, shift=50) > 0.5
    monkeypatch.setattr(chain, "NATS_PER_DIFFERENCE", 0)
    assert share_of_ld(model.sample(500, 2).alleles, linked) < 0.5


@pytest.mark.parametrize(
    ("kind", "settings"), [("forest", {"min_count": 0}), ("gan", {"updates": 20, "checkpoints": 1})]
)
def test_a_person_has_one_ancestry_in_every_chunk(kind, settings, monkeypatch, tmp_path):
    monkeypatch.setattr(chain, "OVERLAP", 0)
    data = data_of(structured_alleles(300, 400))
    data.centimorgans[:] = 2 * np.arange(400)  # These sites are unlinked.
    fitted(kind, settings | {"chunk_sites": 200}, data).save(tmp_path)
    made = load_model(tmp_path).sample(300, 2).alleles.unpack()
    centres = data.alleles.unpack().reshape(400, 100, 3, 2).mean(axis=(1, 3))
    first, second = (
        ((made[half, :, None] - centres[half, None]) ** 2).sum(axis=0).argmin(axis=1)
        for half in (slice(200), slice(200, None))
    )
    # Links draw their ancestries apart, so a few haplotypes find no partner of their own.
    least = 1 if kind == "forest" else 0.9
    assert (first == second).mean() >= least and len(set(first)) == 3
    assert (first[::2] == second[1::2]).mean() >= least


def test_a_model_that_would_take_days_says_why_and_makes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("hapsmith.generators.neural.MOST_SITES", 10)
    cohort = simulate_cohort(Simulation(people=20, length=20_000), seed=1)
    fitted("gan", {}, training_data(cohort, cohort)).save(tmp_path)
    model = load_model(tmp_path)
    assert f"GAN would take days on {len(cohort.sites)} sites" in model.reason_to_withhold
    assert draw_genomes(model, cohort, None, 0).haplotypes().shape == (40, 0)
