"""How far haplotypes lie from one another, against the same among test people."""

from functools import partial

import numpy as np
import pandas as pd

from hapsmith.checks.comparison import Comparison, by_genomes, equal_sets, estimate
from hapsmith.core.arrays import Floats, Integers
from hapsmith.core.bits import BitMatrix, hamming_distances
from hapsmith.core.findings import Findings

HISTOGRAM_BINS = 60


def check_distances(comparison: Comparison) -> Findings:
    sets = equal_sets(comparison.test, comparison.artificial, comparison.train)
    test, artificial, real = (alleles.transpose() for alleles in sets)
    among_test, among_artificial, among_real = (_distances(h, h) for h in (test, artificial, real))
    size = len(comparison.sites) + 1

    def statistic(among: Integers, chosen: Integers) -> dict[str, float]:
        ours, theirs = (
            _shares(matrix[np.ix_(chosen, chosen)], size) for matrix in (among, among_test)
        )
        mean = max(float(theirs @ np.arange(size)), 1e-12)
        own, other = chosen[::2], chosen[1::2]
        return {
            "wasserstein": np.abs(np.cumsum(ours - theirs)).sum() / mean,
            "mean_ratio": float(ours @ np.arange(size)) / mean,
            "heterozygosity_ratio": among[own, other].mean()
            / max(among_test[own, other].mean(), 1e-12),
        }

    rng = comparison.rng("distances")
    metrics = estimate(
        partial(statistic, among_artificial), partial(statistic, among_real), test.rows, rng
    )
    curves = {
        ("test", "within"): among_test,
        ("artificial", "within"): among_artificial,
        ("real", "to test"): _distances(real, test),
        ("artificial", "to test"): _distances(artificial, test),
    }
    width = max(int(matrix.max()) for matrix in curves.values()) // HISTOGRAM_BINS + 1
    table = pd.concat(
        by_genomes(**{genomes: _histogram(matrix, width).assign(pairs=pairs)})
        for (genomes, pairs), matrix in curves.items()
    )
    # Relative distances compare between models that have different sites.
    usual = max(float(_shares(among_test, size) @ np.arange(size)), 1)
    table = table.assign(distance=table["distance"] / usual, density=table["density"] * usual)
    return Findings(metrics, {"pairwise_distances": table})


def _distances(first: BitMatrix, second: BitMatrix) -> Integers:
    return hamming_distances(first.words, second.words)


def _shares(distances: Integers, size: int) -> Floats:
    """The share of pairs at each distance, leaving out the diagonal."""
    counts = np.bincount(distances.ravel(), minlength=size)
    counts -= np.bincount(distances.diagonal(), minlength=size)
    shares: Floats = counts / counts.sum()
    return shares


def _histogram(distances: Integers, width: int) -> pd.DataFrame:
    centres = np.arange(HISTOGRAM_BINS) * width + (width - 1) / 2
    return pd.DataFrame(
        {"distance": centres, "density": _shares(distances // width, HISTOGRAM_BINS) / width}
    )
