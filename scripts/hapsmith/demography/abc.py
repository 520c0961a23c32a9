"""Approximate Bayesian computation. Sizes and summaries are standardised, a row for a scenario."""

from typing import NamedTuple

import numpy as np

from hapsmith.core.arrays import Floats

RIDGE = 2e-3


class Posterior(NamedTuple):
    """Scenarios x windows."""

    means: Floats
    spreads: Floats


def standardised(values: Floats, like: Floats) -> Floats:
    return (values - like.mean(axis=0)) / like.std(axis=0).clip(min=1e-6)


def abc(
    summaries: Floats, sizes: Floats, observed: Floats, accepted: int, adjust: bool
) -> Posterior:
    """Accept the nearest simulations; then maybe move them along a local line (Beaumont 2002)."""
    means, spreads = np.empty((2, len(observed), sizes.shape[1]))
    for at, target in enumerate(observed):
        offsets = summaries - target
        distances = np.einsum("ij,ij->i", offsets, offsets)
        nearest = np.argsort(distances)[:accepted]
        draws, weights = sizes[nearest], np.ones(len(nearest))
        if adjust:
            weights -= distances[nearest] / (1.001 * distances[nearest].max() + 1e-12)
            draws = draws - offsets[nearest] @ slopes(offsets[nearest], draws, weights)
        means[at] = np.average(draws, 0, weights)
        spreads[at] = np.sqrt(np.average((draws - means[at]) ** 2, 0, weights))
    return Posterior(means, spreads.clip(min=1e-3))


def slopes(inputs: Floats, outputs: Floats, weights: Floats) -> Floats:
    """Of a weighted ridge regression with an intercept."""
    centred = inputs - np.average(inputs, 0, weights)
    weighted = centred * weights[:, None]
    penalty = (RIDGE * weights.sum() + inputs.shape[1] / 10) * np.eye(inputs.shape[1])
    return np.linalg.solve(weighted.T @ centred + penalty, weighted.T @ outputs)
