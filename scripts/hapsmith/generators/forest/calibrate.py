"""Adjust grown trees until the haplotypes that they generate are like the cohort's."""

import numpy as np

from hapsmith.core.arrays import Floats, Integers
from hapsmith.core.bits import BitMatrix, chunks, r_squared
from hapsmith.generators.forest import walk
from hapsmith.generators.forest.trees import Trees

SIMULATED_HAPLOTYPES = 8192
TRIAL_SITES = 2000
SHARPENING_FACTORS = (1, 1.5, 2, 3, 4, 6)
LAGS = np.array([1, 3, 10, 30, 100])
ENOUGH_LD = 0.98
COUNTS_PER_DRIFT, MOST_DRIFT = 5, 16


def calibrate(
    trees: Trees,
    alleles: BitMatrix,
    classes: Integers,
    features: Floats,
    min_count: int,
    rng: np.random.Generator,
) -> tuple[Trees, Floats]:
    """The trees and the effects.

    An open forest is sharpened further if it loses LD, as it does in small cohorts. A strict one
    drifts, since its exact frequencies would tell who was in the cohort.
    """
    if min_count:
        # Hiding small minorities has made the trees too sure already, so they are not sharpened.
        strict = trees._replace(sharpening=np.zeros_like(trees.sharpening))
        drift = min(min_count / COUNTS_PER_DRIFT, MOST_DRIFT)
        return strict, _fit_effects(strict, alleles, classes, features, rng, drift)[0]
    trial = alleles[:TRIAL_SITES]
    common = trial.is_common()
    real = _mean_ld(trial[common])
    for factor in SHARPENING_FACTORS:
        sharper = trees._replace(sharpening=factor * trees.sharpening)
        _, made = _fit_effects(sharper.first_sites(trial.rows), trial, classes, features, rng)
        if _mean_ld(made[common]) >= ENOUGH_LD * real:
            break
    return sharper, _fit_effects(sharper, alleles, classes, features, rng)[0]


def _mean_ld(alleles: BitMatrix) -> float:
    """r² between nearby sites, less what a sample of this size shows by chance."""
    first = np.arange(alleles.rows).repeat(len(LAGS))
    second = first + np.tile(LAGS, alleles.rows)
    inside = second < alleles.rows
    found = r_squared(alleles, (first[inside], second[inside]))
    return float(found.mean()) - 1 / alleles.columns if len(found) else 0.0


def _fit_effects(
    trees: Trees,
    alleles: BitMatrix,
    classes: Integers,
    features: Floats,
    rng: np.random.Generator,
    drift: float = 0,
) -> tuple[Floats, BitMatrix]:
    own_features = features[classes.repeat(2)].astype(np.float32)
    moments = np.concatenate(
        [alleles[rows].unpack() @ own_features for rows in chunks(alleles.rows, alleles.columns)]
    )
    sizes = 2 * np.bincount(classes)
    simulated = np.ceil(sizes * SIMULATED_HAPLOTYPES / alleles.columns).astype(np.int64)
    # Counting the cohort as larger than half the simulation would fit the simulation's noise.
    scale = min(1, SIMULATED_HAPLOTYPES / 2 / alleles.columns)
    members = np.arange(len(sizes)).repeat(simulated)
    weights = scale * sizes / simulated
    effects, made = walk.fit_effects(
        trees,
        features,
        scale * moments.astype(float),
        weights,
        members,
        float(drift),
        rng,
    )
    return effects, BitMatrix(made, len(members))
