import numpy as np
import pytest

from hapsmith.bits import r_squared
from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.generators import load_model
from hapsmith.generators.cohorts import draw_genomes, training_data
from hapsmith.generators.forest import fitting
from hapsmith.generators.forest.model import Forest, ForestOptions
from hapsmith.generators.gan import Gan
from hapsmith.generators.left_out import LeftOut
from making import data_of, structured_alleles


def test_ld_runs_on_across_the_joins(monkeypatch):
    cohort = simulate_cohort(Simulation(people=400, length=500_000), seed=1)
    cohort = cohort.take_sites(np.flatnonzero(cohort.alleles.is_common())[:500])
    joins, lags = np.arange(100, 500, 100)[:, None, None], np.arange(1, 16)
    pairs = [
        sites.ravel() for sites in np.broadcast_arrays(joins - lags[:, None], joins + lags - 1)
    ]

    def share_of_ld(lead_in):
        monkeypatch.setattr(fitting, "LEAD_IN", lead_in)
        model = Forest.fit(
            training_data(cohort, cohort), ForestOptions(min_count=0, chunk_sites=100), 1
        )
        made = model.sample(1000, 2).alleles
        return r_squared(made, pairs).mean() / r_squared(cohort.alleles, pairs).mean()

    assert share_of_ld(150) == pytest.approx(1, abs=0.12)
    assert share_of_ld(0) < 0.5


def test_a_person_has_one_ancestry_in_every_chunk():
    data = data_of(structured_alleles(300, 400))
    data.centimorgans[:] = 2 * np.arange(400)  # These sites are unlinked.
    made = (
        Forest.fit(data, ForestOptions(min_count=0, chunk_sites=200), 1)
        .sample(300, 2)
        .alleles.unpack()
    )
    centres = data.alleles.unpack().reshape(400, 100, 3, 2).mean(axis=(1, 3))
    first, second = (
        ((made[half, :, None] - centres[half, None]) ** 2).sum(axis=0).argmin(axis=1)
        for half in (slice(200), slice(200, None))
    )
    assert (first == second).all() and len(set(first)) == 3


def test_a_model_that_is_left_out_says_why_and_makes_nothing(tmp_path):
    cohort = simulate_cohort(Simulation(people=20, length=20_000), seed=1)
    LeftOut.instead_of(Gan, training_data(cohort, cohort)).save(tmp_path)
    model = load_model(tmp_path)
    assert "gan takes up to 50,000 sites" in model.reason_to_withhold
    assert draw_genomes(model, cohort, None, 0).haplotypes().shape == (40, 0)
