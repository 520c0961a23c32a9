import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hapsmith.core.bits import BitMatrix
from hapsmith.stats.nearest import NONE, NearestSearch, nearest


@given(st.integers(1, 140), st.integers(1, 300), st.integers(1, 6000), st.integers(0, 99))
def test_the_search_matches_a_matrix_product(rows, others, columns, seed):
    rng = np.random.default_rng(seed)
    ours, theirs = (
        (rng.random((count, columns)) < rng.random((count, 1))).astype(np.float32)
        for count in (rows, others)
    )
    distances = ours @ (1 - theirs.T) + (1 - ours) @ theirs.T
    found = nearest(BitMatrix.pack(ours), BitMatrix.pack(theirs))
    assert np.array_equal(found.rows, distances.argmin(axis=1))
    assert np.array_equal(found.distances, distances.min(axis=1))


@pytest.mark.parametrize("differences", [0, 1, 2000])
def test_a_near_copy_is_found_though_it_differs_in_one_long_stretch(differences):
    donors = np.random.default_rng(0).random((200, 20_000)) < 0.3
    copies = donors.copy()
    copies[:, :differences] ^= True
    search = NearestSearch(BitMatrix.pack(donors))
    found = search.find(BitMatrix.pack(copies), reach=differences)
    assert found.rows.tolist() == list(range(200)) and (found.distances == differences).all()
    copies[:, -1] ^= True
    assert (search.find(BitMatrix.pack(copies), reach=differences).rows == NONE).all()
