"""Membership attacks on single sites. Each scores every target: higher suggests a member."""

import numpy as np

from hapsmith.core.arrays import Floats
from hapsmith.core.bits import BitMatrix
from hapsmith.privacy.scene import Scene, minor_sums, per_person, weighted_sums

RARE_IN_PANEL = 2
BLOCK_SITES = 400
RIDGE = 0.05


def _frequencies(alleles: BitMatrix) -> Floats:
    return (alleles.row_sums() + 0.5) / (alleles.columns + 1)


def homer(scene: Scene) -> Floats:
    """Homer et al. 2008, as a likelihood ratio of the release's frequencies to the panel's."""
    release, panel, targets = scene.shared
    ours, theirs = _frequencies(release), _frequencies(panel)
    return weighted_sums(targets, np.log(ours / (1 - ours)) - np.log(theirs / (1 - theirs)))


def decorrelated_frequencies(scene: Scene) -> Floats:
    """Homer's test with LD taken out, block by block: the best linear test on frequencies."""
    release, panel, targets = scene.shared
    scores = np.zeros(targets.columns)
    for start in range(0, release.rows, BLOCK_SITES):
        ours, theirs, asked = (
            alleles[start : start + BLOCK_SITES].unpack().astype(np.float32)
            for alleles in scene.shared
        )
        pooled = np.hstack([ours, theirs])
        pooled -= pooled.mean(axis=1, keepdims=True)
        covariance = (pooled @ pooled.T).astype(float) / pooled.shape[1]
        covariance += np.diag(RIDGE * covariance.diagonal() + 1 / panel.columns)
        scores += np.linalg.solve(covariance, ours.mean(axis=1) - theirs.mean(axis=1)) @ asked
    return per_person(scores)


def rare_alleles(scene: Scene) -> Floats:
    """How many of a target's alleles that the panel hardly has occur in the release."""
    panel, release = scene.panel.alleles, scene.release.alleles
    flipped = (2 * panel.row_sums() > panel.columns)[scene.released_sites]
    present = np.zeros(panel.rows)
    present[scene.released_sites] = release.row_sums() != flipped * release.columns
    return _surprise(scene, present, panel.minor_counts() <= RARE_IN_PANEL)


def site_list(scene: Scene) -> Floats:
    """Whether the sites of a target's minor alleles are listed more than the panel suggests."""
    listed = np.zeros(scene.panel.alleles.rows)
    listed[scene.released_sites] = 1
    return _surprise(scene, listed, np.ones(len(listed), bool))


def _surprise(scene: Scene, outcomes: Floats, used: np.ndarray) -> Floats:
    """A z-score of the outcomes at a target's minor alleles, given their counts in the panel."""
    counts = scene.panel.alleles.minor_counts()
    bins = np.unique(np.round(4 * np.log(counts + 1)), return_inverse=True)[1]
    expected = (np.bincount(bins, outcomes) / np.bincount(bins))[bins]
    excess, variance = (
        minor_sums(scene.targets.alleles, used * weights, scene.panel.alleles)
        for weights in (outcomes - expected, expected * (1 - expected))
    )
    return excess / np.sqrt(variance.clip(min=0) + 1)
