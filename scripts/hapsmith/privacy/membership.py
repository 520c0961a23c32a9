"""Run every membership attack, sharpen the scores, and measure how well they do."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq
from scipy.stats import norm, rankdata

from hapsmith.arrays import Array, Flags, Floats, Integers
from hapsmith.cohort.cohort import Cohort, broad_groups
from hapsmith.cohort.split import family_codes
from hapsmith.components import Components
from hapsmith.privacy import allele_attacks, haplotype_attacks, roc
from hapsmith.privacy.decision import EVERYONE
from hapsmith.privacy.scene import Scene, minor_sums
from hapsmith.privacy.trait_attacks import TRAIT_ATTACKS, KnownTraits, attack_traits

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
AXES = 6
CLUSTERS = 6
PEOPLE_PER_CLUSTER = 100
PEOPLE_PER_COVARIATE = 20
FEWEST_ON_A_SIDE = 3
FOLDS = 5
REVERSED = 3


def attack_membership(
    scene: Scene, members: Flags, traits: KnownTraits | None = None
) -> dict[str, pd.DataFrame]:
    """A row for each attack and group: AUC and the true-positive rate, with 95% intervals.

    `attacks` see the genomes. `phenotype_attacks` see both, and are scored on the phenotyped.
    """
    rng = np.random.default_rng(scene.seed)
    coordinates = _coordinates(scene.targets, rng)
    levels = _group_levels(scene.targets.people, coordinates, rng)
    rare = scene.panel.alleles.minor_counts() <= 0.01 * scene.panel.alleles.columns
    burden = minor_sums(scene.targets.alleles, rare, scene.panel.alleles)
    covariates = np.column_stack([burden, coordinates])
    families = family_codes(scene.targets.people).to_numpy()

    def measure(raw: dict[str, Floats], asked: Flags) -> pd.DataFrame:
        groups = {level: names[asked] for level, names in levels.items()}
        people = members[asked], families[asked]
        columns = np.column_stack(list(raw.values()))[asked]
        scores = standardise(columns, groups["ancestry"], covariates[asked])
        for column in scores.T:
            value, error = roc.auc(column, *people)
            # A release that shuns its donors gives them away just as well.
            column *= -1 if value < 0.5 - REVERSED * error else 1
        named = dict(zip(raw, scores.T, strict=True)) | {COMBINED: combine(scores, *people, rng)}
        return pd.DataFrame(_measure(named, *people, groups))

    raw = {name: attack(scene) for name, attack in ATTACKS.items()}
    tables = {"attacks": measure(raw, np.ones(len(members), bool))}
    if traits and (by_trait := attack_traits(scene, traits)):
        known = traits.targets[list(by_trait)].notna()
        summed = {a: np.sum([own[a] for own in by_trait.values()], axis=0) for a in TRAIT_ATTACKS}
        # Each trait is judged by itself too, as a sum would let the others hide its leak.
        views = [(name, own, known[name]) for name, own in by_trait.items()]
        views += [("all traits", summed, known.any(axis=1))] * (len(views) > 1)
        if all(len(set(members[asked.to_numpy()])) == 2 for _, _, asked in views):
            found = (
                measure(raw | own, asked.to_numpy()).assign(trait=name)
                for name, own, asked in views
            )
            rows = pd.concat(found, ignore_index=True)
            rows = rows[~rows["attack"].isin(ATTACKS)]
            tables["phenotype_attacks"] = rows.assign(attack=rows["trait"] + ": " + rows["attack"])
    return tables


def _coordinates(targets: Cohort, rng: np.random.Generator) -> Floats:
    scores = Components.fit(targets.alleles, AXES, rng).project(targets.alleles)
    return scores[::2] + scores[1::2]


def _group_levels(
    people: pd.DataFrame, coordinates: Floats, rng: np.random.Generator
) -> dict[str, Array]:
    """Broad groups, from labels or else from the genotypes, and populations within them."""
    broad = broad_groups(people).replace("", "unlabelled").to_numpy(str)
    labels = len(set(broad))
    if labels == 1:
        count = int(np.clip(len(people) // PEOPLE_PER_CLUSTER, 1, CLUSTERS))
        clusters = vq(coordinates, kmeans(coordinates, count, rng=rng)[0])[0]
        broad = np.char.add("cluster ", (clusters + 1).astype(str))
    levels = {EVERYONE: np.full(len(people), EVERYONE), "ancestry": broad}
    if people["population"].nunique() > labels:
        levels["population"] = people["population"].replace("", "unlabelled").to_numpy(str)
    return levels


def standardise(scores: Floats, groups: Array, covariates: Floats) -> Floats:
    """Within each group, take out what the covariates explain and scale to unit variance."""
    standard = np.zeros_like(scores)
    for group in np.unique(groups):
        own = groups == group
        design = np.column_stack(
            [np.ones(own.sum()), covariates[own, : own.sum() // PEOPLE_PER_COVARIATE]]
        )
        residuals = scores[own] - design @ np.linalg.lstsq(design, scores[own])[0]
        spread = residuals.std(axis=0)
        # What is left of a constant score is rounding error.
        varies = spread > 1e-6 * (1 + np.abs(scores[own]).max(axis=0))
        standard[own] = residuals / np.where(varies, spread, np.inf)
    return standard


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


def _measure(
    scores: dict[str, Floats], members: Flags, families: Integers, levels: dict[str, Array]
) -> Iterator[dict[str, object]]:
    for level, groups in levels.items():
        for group in np.unique(groups).tolist():
            own = groups == group
            sizes = int(members[own].sum()), int((~members[own]).sum())
            if min(sizes) < (1 if level == EVERYONE else FEWEST_ON_A_SIDE):
                continue
            for attack, everyone in scores.items():
                column = everyone[own]
                value, error = roc.auc(column, members[own], families[own])
                low, high = roc.auc_bounds(value, error, *sizes, tail=0.025)
                rates = roc.true_positive_rate(column, members[own])
                yield {
                    "level": level,
                    "group": group,
                    "attack": attack,
                    "members": sizes[0],
                    "others": sizes[1],
                    "auc": value,
                    "auc_low": low,
                    "auc_high": high,
                    "auc_error": error,
                    **dict(zip(("tpr", "tpr_low", "tpr_high"), rates, strict=True)),
                }
