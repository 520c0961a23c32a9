import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hapsmith.core import bits
from hapsmith.core.bits import BitMatrix


@given(st.integers(1, 200), st.integers(1, 200), st.integers(0, 99))
def test_packed_operations_match_numpy(rows, columns, seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 2, (rows, columns))
    chosen, pairs = rng.integers(columns, size=7), rng.integers(rows, size=(2, 9))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bits, "CELLS_PER_CHUNK", 1)
        packed = BitMatrix.pack(values)
        assert (packed.transpose().unpack() == values.T).all()
        assert (packed.take_columns(chosen).unpack() == values[:, chosen]).all()
        assert (packed.beside(packed).unpack() == np.hstack([values, values])).all()
    assert (packed.within(chosen).row_sums() == values[:, np.unique(chosen)].sum(axis=1)).all()
    weights = rng.normal(size=(columns, 3))
    assert np.allclose(packed.times(weights), values @ weights)
    distances = (values[:, None] != values[None]).sum(axis=2)
    assert (bits.hamming_distances(packed.words, packed.words) == distances).all()
    varying = np.ptp(values, axis=1)[pairs].all(axis=0)
    expected = [np.corrcoef(values[pair])[0, 1] ** 2 for pair in pairs.T[varying]]
    assert np.allclose(bits.r_squared(packed, tuple(pairs))[varying], expected)
