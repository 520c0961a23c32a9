import numpy as np

from hapsmith.core.bits import BitMatrix
from hapsmith.stats.pca import PCA
from making import structured_alleles


def test_components_match_the_full_svd_despite_a_monomorphic_site():
    alleles = structured_alleles(100, 150)
    alleles[3] = 0
    packed = BitMatrix.pack(alleles)
    scores = PCA.fit(packed, 2, np.random.default_rng(0)).project(packed)
    left, sizes, _ = np.linalg.svd(alleles.T - alleles.mean(axis=1), full_matrices=False)
    np.testing.assert_allclose(abs(scores), abs(left[:, :2] * sizes[:2]), atol=1e-3)
