"""Population structure: do artificial and test people fill the same places in a PCA?"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from hapsmith.checks.comparison import (
    MAX_PEOPLE,
    Comparison,
    by_genomes,
    equal_sets,
    estimate,
)
from hapsmith.core.arrays import Floats, Integers
from hapsmith.core.findings import Findings
from hapsmith.stats.pca import PCA

AXES = 4
CLUSTERS = 6
SMALLEST_CLUSTER = 0.03
# A cluster is present if it holds at least this much of the share that it should.
PRESENT = 0.5


def check_pca(comparison: Comparison) -> Findings:
    # People who set the axes lie further out on them, so they are not the baseline.
    train, rng = comparison.train, comparison.rng("pca")
    half = train.columns // 4 * 2
    basis = train.take_columns(np.arange(half, min(train.columns, half + 4 * MAX_PEOPLE)))
    axes = PCA.fit(basis, AXES, rng)
    sets = equal_sets(comparison.test, comparison.artificial, train.take_columns(np.arange(half)))
    test, artificial, real = (axes.project(alleles) for alleles in sets)
    basis_scores = axes.project(basis)
    centres = _cluster_centres(basis_scores, rng)
    expected = _cluster_shares(basis_scores, centres)
    scale = max(float(basis_scores[:, 0].std()), 1e-12)

    def statistic(scores: Floats, chosen: Integers) -> dict[str, float]:
        counted = expected >= SMALLEST_CLUSTER
        filled = _cluster_shares(scores[chosen], centres)[counted] / expected[counted]
        return {
            "wasserstein": wasserstein(test[chosen, :2], scores[chosen, :2]) / scale,
            "clusters_present": float(np.mean(filled >= PRESENT)),
        }

    metrics = estimate(partial(statistic, artificial), partial(statistic, real), len(test), rng)
    share = metrics["metric"] == "clusters_present"
    metrics.loc[share, "high"] = metrics.loc[share, "high"].clip(upper=1)
    points = {"test": test, "artificial": artificial}
    table = by_genomes(
        **{k: pd.DataFrame(v[:, :2], columns=["pc1", "pc2"]) for k, v in points.items()}
    )
    return Findings(metrics, {"pca": table})


def wasserstein(first: Floats, second: Floats) -> float:
    """The exact earth mover's distance between two equally large sets of points."""
    costs = cdist(first, second)
    return float(costs[linear_sum_assignment(costs)].mean())


def _cluster_centres(scores: Floats, rng: np.random.Generator) -> Floats:
    centres: Floats = kmeans(scores, min(CLUSTERS, len(scores)), rng=rng)[0]
    return centres


def _cluster_shares(scores: Floats, centres: Floats) -> Floats:
    return np.bincount(cdist(scores, centres).argmin(axis=1), minlength=len(centres)) / len(scores)
