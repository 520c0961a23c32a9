import numpy as np
import pytest

from hapsmith.generators.controls.model import Copy, Independent, Mosaic, MosaicOptions, NoOptions
from making import data_of, structured_alleles

ALLELES = structured_alleles(60, 400)
DATA = data_of(ALLELES, populations=np.resize(["a", "b", "c"], 60))


def test_independent_keeps_frequencies_and_nothing_else():
    made = Independent.fit(DATA, NoOptions(), seed=0).sample(3000, seed=0).alleles.unpack()
    assert abs(made.mean(axis=1) - ALLELES.mean(axis=1)).max() < 0.03
    assert abs(np.triu(np.cov(made), 1)).max() < 0.02


def test_copy_gives_each_training_person_once():
    made = Copy.fit(DATA, NoOptions(), seed=0).sample(60, seed=0).alleles.unpack()
    assert sorted(made.T.reshape(60, -1).tolist()) == sorted(ALLELES.T.reshape(60, -1).tolist())


def test_mosaics_copy_their_own_population_in_pieces_of_the_expected_length():
    made = Mosaic.fit(DATA, MosaicOptions(effective_size=2500), seed=0).sample(1000, seed=0)
    distances = (made.alleles.unpack().T[:, None] != ALLELES.T[None]).sum(axis=2)
    assert (DATA.populations[distances.argmin(axis=1) // 2] == made.populations.repeat(2)).all()
    # 4 x 2,500 / 100 / 40 = 2.5 switches a cM over 0.4 cM, so about 1 / e copy one haplotype whole.
    assert (distances.min(axis=1) <= 2).mean() == pytest.approx(np.exp(-1), abs=0.05)
