"""The shadow-model attack: compare a release with releases made the same way from other people.

A real attacker trains shadows on outsiders. Here they come from the cohort itself, so they share
its sampling noise, and the attack looks better than it is. docs/privacy.md derives the correction.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import norm

from hapsmith.cohort.split import family_positions
from hapsmith.core.arrays import Flags, Floats, Integers
from hapsmith.privacy.targets import Targets
from hapsmith.release.limits import INTERVAL_TAIL

SHADOW_ATTACK = "shadow models"
RIDGE, TINY = 0.05, 1e-9


def shadow_donors(people: pd.DataFrame, share: float, shadows: int, seed: int) -> Flags:
    """Shadows x people. Families stand on a circle, and each shadow takes an arc of it."""
    return (family_positions(people, seed) - np.arange(shadows)[:, None] / shadows) % 1 < share


@dataclass(frozen=True)
class ShadowModel:
    """How statistics differ between releases. The variances are matrices over the statistics."""

    signal: Floats
    """What being a donor adds."""
    generator_variance: Floats
    """From the generator's own randomness."""
    sampling_variance: Floats
    """From who the other donors are, if the whole cohort were drawn anew."""

    @classmethod
    def fit(cls, statistics: Floats, donors: Flags) -> Self:
        """`statistics` is shadows x targets x statistics, and `donors` is shadows x targets."""
        exposure = donors - donors.mean(axis=0)
        signal = np.einsum("st,stk->k", exposure, statistics) / max((exposure**2).sum(), 1e-9)
        distances, covariances = [], []
        for first, second in combinations(range(len(donors)), 2):
            same = donors[first] == donors[second]
            if same.sum() > 1:
                gaps = (statistics[first] - statistics[second])[same]
                distances.append(1 - same.mean())
                covariances.append((gaps.T @ gaps).ravel() / len(gaps))
        line = np.linalg.lstsq(np.vander(distances, 2), np.array(covariances))[0]
        slope, intercept = (_semidefinite(part.reshape(len(signal), -1)) for part in line)
        return cls(signal, intercept / 2, slope)

    def best_weights(self, share: float) -> Floats:
        """Fisher's discriminant, for an attacker with any number of shadows of outsiders."""
        noise = self.generator_variance + share * self.sampling_variance
        return np.linalg.pinv(noise + RIDGE * np.diag(noise.diagonal())) @ self.signal

    def missing_variance(self, weights: Floats, share: float, shadows: int) -> float:
        """What that attacker's score has more than ours. Having few shadows costs us some too."""
        difference = share**2 * self.sampling_variance - self.generator_variance / shadows
        return float(weights @ difference @ weights)


def measure_shadow_attack(
    statistics: Mapping[str, Floats], donors: Flags, share: float, targets: Targets
) -> pd.DataFrame:
    """Each statistic is targets x replicas: the release, and then its shadows."""
    adjusted = np.stack([targets.adjust(values).T for values in statistics.values()], axis=2)
    for own, _ in targets.strata():
        # Diverse ancestries have noisier statistics.
        variances = adjusted[1:, own].var(axis=0).mean(axis=0)
        adjusted[:, own] /= np.sqrt(np.where(variances > 0, variances, np.inf))
    model = ShadowModel.fit(adjusted[1:], donors)
    weights = model.best_weights(share)
    scores = (adjusted[0] - adjusted[1:].mean(axis=0)) @ weights
    sides = (scores[side] for side in (targets.members, ~targets.members))
    variance = np.mean([side.var() for side in sides])
    outsiders = max(variance + model.missing_variance(weights, share, len(donors)), variance / 2)
    attenuation = float(np.sqrt(variance / outsiders)) if variance else 1.0
    in_shadows = (adjusted[1:] - adjusted[1:].mean(axis=0)) @ weights
    bound = partial(_exposure_bound, in_shadows, donors, targets.families, attenuation)
    return targets.measure({SHADOW_ATTACK: scores}, attenuation, bound)


def _exposure_bound(
    scores: Floats, donors: Flags, families: Integers, attenuation: float, group: Flags
) -> float:
    """On a group's AUC, from each person's scores in the shadows that she is in and is not in.

    Everyone is compared with herself, so it needs no test people and assumes nothing of offsets.
    """
    scores, exposure = scores[:, group], (donors - donors.mean(axis=0))[:, group]
    products, squares = (exposure * scores).sum(axis=0), (exposure**2).sum(axis=0)
    effect = products.sum() / max(squares.sum(), TINY)
    error = np.linalg.norm(np.bincount(families[group], products - effect * squares))
    # Each person's own mean was taken out, which costs one shadow's worth of variance.
    spread = (scores - effect * exposure).std() * np.sqrt(len(donors) / (len(donors) - 1))
    highest = effect + norm.isf(INTERVAL_TAIL) * error / max(squares.sum(), TINY)
    return float(norm.cdf(attenuation * highest / max(spread, TINY) / np.sqrt(2)))


def _semidefinite(matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * values.clip(min=0) @ vectors.T
