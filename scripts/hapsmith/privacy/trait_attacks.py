"""Membership attacks by someone who also knows the phenotypes of the people asked about."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from hapsmith.arrays import Floats
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.kinship import dosage_planes
from hapsmith.nearest import nearest
from hapsmith.privacy.scene import Scene
from hapsmith.risk.baselines import HERITABILITIES, ridge_path
from hapsmith.risk.dataset import genotypes_of
from hapsmith.risk.l0 import fit_l0
from hapsmith.risk.problem import Problem, Solution
from hapsmith.uses.traits import problems_of

TRAIT_ATTACKS = ("GWAS", "ridge score", "sparse score", "nearest person")


@dataclass(frozen=True)
class KnownTraits:
    """People x traits, in the order of the scene's people."""

    release: pd.DataFrame
    panel: pd.DataFrame
    targets: pd.DataFrame


def attack_traits(scene: Scene, known: KnownTraits) -> dict[str, dict[str, Floats]]:
    """Whether a score fitted to the release suits a target better than one fitted to the panel.

    With marginal effects that is the test of Im et al. 2012. It returns each trait's attacks.
    """
    rng, attacks = np.random.default_rng(scene.seed), {}
    release, panel, targets = (
        genotypes_of(Cohort(scene.release.sites, pd.DataFrame(), alleles), np.arange(alleles.rows))
        for alleles in scene.shared
    )
    ours, theirs = problems_of(release, known.release, None), problems_of(panel, known.panel, None)
    closest = nearest(dosage_planes(scene.shared[2]), dosage_planes(scene.shared[0])).rows
    for name, problem in ours.items():
        truth = _standard(known.targets[name].to_numpy(float))
        fits = [_solutions(found[name], rng) for found in (ours, theirs) if name in found]
        scores = []
        for solution, *rivals in zip(*fits, strict=True):
            score = _standard(solution.scores(targets))
            # What a score made without the donors explains is no sign of being one.
            shared = np.column_stack([np.ones(len(truth)), *(r.scores(targets) for r in rivals)])
            left = [
                values - shared @ np.linalg.lstsq(shared, values)[0] for values in (score, truth)
            ]
            gain = left[0] * left[1] - (left[0] @ left[1]) / (left[0] @ left[0] or 1) * left[0] ** 2
            scores.append(_standard(gain) * known.targets[name].notna().to_numpy())
        gaps = np.abs(known.targets[name].to_numpy(float) - problem.trait[closest])
        attacks[name] = dict(zip(TRAIT_ATTACKS, [*scores, -_standard(gaps)], strict=True))
    return attacks


def _solutions(problem: Problem, rng: np.random.Generator) -> list[Solution]:
    *_, ridge = islice(ridge_path(problem), HERITABILITIES.index(0.5) + 1)
    return [Solution(problem.marginal * problem.inverse_lengths**2), ridge, fit_l0(problem, rng)]


def _standard(values: Floats) -> Floats:
    """With 0 for what is missing."""
    known = values[~np.isnan(values)]
    if not len(known) or not np.ptp(known):
        return np.zeros(len(values))
    return np.nan_to_num((values - known.mean()) / known.std())
