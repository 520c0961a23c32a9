"""Run the attacks that need no shadow models, and sharpen their scores."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata

from hapsmith.core.arrays import Flags, Floats, Integers
from hapsmith.privacy import allele_attacks, haplotype_attacks
from hapsmith.privacy.scene import Scene
from hapsmith.privacy.targets import Targets
from hapsmith.privacy.trait_attacks import KnownTraits, attack_traits, measure_by_trait
from hapsmith.stats import roc

ATTACKS: dict[str, Callable[[Scene], Floats]] = {
    "nearest neighbour": haplotype_attacks.nearest_neighbour,
    "allele frequencies": allele_attacks.homer,
    "rare alleles": allele_attacks.rare_alleles,
    "site list": allele_attacks.site_list,
    "shared segments": haplotype_attacks.shared_segments,
    "density ratio": haplotype_attacks.density_ratio,
    "decorrelated frequencies": allele_attacks.decorrelated_frequencies,
    "haplotype counts": haplotype_attacks.haplotype_counts,
}
COMBINED = "combined"
FOLDS = 5
REVERSED = 3


def attack_membership(
    scene: Scene, targets: Targets, traits: KnownTraits | None = None
) -> dict[str, pd.DataFrame]:
    """`attacks` see the genomes, and `phenotype_attacks` the traits too.

    An attack that gives everyone the same score cannot fire, and has no rows.
    """
    rng = np.random.default_rng(scene.seed)
    raw = {name: attack(scene) for name, attack in ATTACKS.items()}
    tables = {"attacks": targets.measure(sharpen(raw, targets, rng))}
    if traits and (by_trait := attack_traits(scene, traits)):

        def measure(own: Mapping[str, Floats], asked: Flags) -> pd.DataFrame:
            some, both = targets.among(asked), {**raw, **own}
            scores = sharpen({name: values[asked] for name, values in both.items()}, some, rng)
            return some.measure({name: scores[name] for name in scores if name not in raw})

        tables["phenotype_attacks"] = measure_by_trait(by_trait, traits.targets, targets, measure)
    return tables


def sharpen(
    raw: Mapping[str, Floats], targets: Targets, rng: np.random.Generator
) -> dict[str, Floats]:
    """The scores that vary, standardised and turned the right way, and their combination."""
    people = targets.members, targets.families
    scores = targets.standardise(np.column_stack(list(raw.values())))
    for column in scores.T:
        value, error = roc.auc(column, *people)
        # A release that shuns its donors gives them away just as well.
        column *= -1 if value < 0.5 - REVERSED * error else 1
    varies = scores.any(axis=0)
    named = {name: own for name, own in zip(raw, scores.T, strict=True) if own.any()}
    return named | ({COMBINED: combine(scores[:, varies], *people, rng)} if named else {})


def combine(scores: Floats, members: Flags, families: Integers, rng: np.random.Generator) -> Floats:
    """Linear discriminant analysis, each family scored with weights learned from the others.

    Weak signals make noisy weights, so each attack's separation is drawn toward their mean by as
    much as chance could explain.
    """
    scores = norm.ppf(rankdata(scores, axis=0) / (len(scores) + 1))
    folds, combined = rng.permutation(families.max() + 1)[families] % FOLDS, np.zeros(len(scores))
    for fold in range(FOLDS):
        ours, theirs = (scores[(folds != fold) & side] for side in (members, ~members))
        if len(ours) and len(theirs):
            gaps, noise = (ours.mean(axis=0) - theirs.mean(axis=0)), 1 / len(ours) + 1 / len(theirs)
            trust = gaps.var() / (gaps.var() + noise)
            gaps = trust * gaps.clip(min=0) + (1 - trust) * max(gaps.mean(), np.sqrt(noise))
            covariance = np.cov(scores.T) + 0.3 * np.eye(len(gaps))
            learned = scores @ np.linalg.solve(covariance, gaps)
            combined[folds == fold] = learned[folds == fold] / max(learned.std(), 1e-12)
    return combined
