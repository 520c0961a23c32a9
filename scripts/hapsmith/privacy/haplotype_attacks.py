"""Membership attacks on haplotypes. Each sets what it finds in the release against the panel."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hapsmith.core.arrays import Floats, Integers
from hapsmith.core.bits import BitMatrix
from hapsmith.privacy.matches import longest_matches
from hapsmith.privacy.scene import Scene, fit_attack_forest, per_person
from hapsmith.stats.kinship import dosage_planes
from hapsmith.stats.nearest import nearest

WINDOW_DOUBLINGS, COUNTED_AT_ONCE = 5, 1 << 14


def nearest_neighbour(scene: Scene) -> Floats:
    """The distance to the nearest person, and to the nearest haplotypes."""
    release, panel, targets = scene.shared

    def closeness(as_rows: Callable[[BitMatrix], BitMatrix]) -> Floats:
        asked = as_rows(targets)
        ours, theirs = (nearest(asked, as_rows(others)).distances for others in (release, panel))
        return np.log((theirs + 1) / (ours + 1))

    return closeness(dosage_planes) + per_person(closeness(BitMatrix.transpose)) / 2


def shared_segments(scene: Scene) -> Floats:
    """The longest exact match that ends in each chunk of 2,048 sites, summed over chunks."""
    release, panel, targets = scene.shared
    ours, theirs = (
        longest_matches(others.beside(targets).words, others.columns, targets.columns)
        for others in (release, panel)
    )
    return per_person(np.log((ours + 1) / (theirs + 1)).sum(axis=1))


def haplotype_counts(scene: Scene) -> Floats:
    """How much commoner a target's exact haplotype is, in windows of 16 to 256 sites."""
    runs = range(0, scene.release.alleles.rows, COUNTED_AT_ONCE)
    parts = ([alleles[at : at + COUNTED_AT_ONCE] for alleles in scene.shared] for at in runs)
    return np.sum([_count_haplotypes(*part) for part in parts], axis=0)


def _count_haplotypes(release: BitMatrix, panel: BitMatrix, targets: BitMatrix) -> Floats:
    pieces = [_pieces(alleles) for alleles in (release, panel, targets)]
    windows = np.hstack(pieces).astype(np.int64)
    borders = [release.columns, release.columns + panel.columns]
    scores = np.zeros(windows.shape[1] - borders[1])
    for _ in range(WINDOW_DOUBLINGS):
        for window in windows:
            window[:] = np.unique(window, return_inverse=True)[1]
            *known, asked = np.split(window, borders)
            ours, theirs = (
                np.bincount(ids, minlength=len(window))[asked] / len(ids) for ids in known
            )
            scores += np.log((ours + 1 / panel.columns) / (theirs + 1 / panel.columns))
        # Each window joins its neighbour; one left over at the end joins the first.
        windows = windows[::2] * windows.shape[1] + np.roll(windows, -1, axis=0)[::2]
    return per_person(scores)


def density_ratio(scene: Scene) -> Floats:
    """The log-likelihood under an open forest fitted to the release, less that for the panel."""
    targets = scene.shared[2]
    panel = scene.panel.take_sites(scene.released_sites)
    labelled = (scene.release.people["population"] != "").any()
    known = panel.people["released_label"] if labelled else ""
    panel = replace(panel, people=panel.people.assign(population=known))
    labels = scene.targets.people["released_label"].to_numpy(str).repeat(2)
    forests = scene.release_forest, fit_attack_forest(panel, scene.seed)
    ours, theirs = (forest.log_likelihood(targets, labels) for forest in forests)
    return per_person(ours - theirs)


def _pieces(alleles: BitMatrix) -> Integers:
    """Pieces x haplotypes: each run of 16 sites as one number."""
    return alleles.transpose().words.view(np.uint16)[:, : -(-alleles.rows // 16)].T
