"""A public map of ancestry, on which each donor is placed by her own genotypes."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from scipy.optimize import nnls

from hapsmith.cohort.cohort import MISSING
from hapsmith.core.arrays import Floats, evenly_spaced
from hapsmith.guaranteed import projection
from hapsmith.guaranteed.asking import lengths, times
from hapsmith.guaranteed.panel import Populations
from hapsmith.guaranteed.projection import Projection
from hapsmith.guaranteed.sites import Measured
from hapsmith.privacy.donors import Donors

MOST_SITES = 16_384
LEAST_CALLED = 0.25
"""A donor with a smaller share of her calls has no place, and adds nothing."""
CELL_SPACING, MOST_STEPS = 6, 4
"""Cells are this many of a population's standard deviations apart."""
MIXTURE_SD = 0.25
"""How far a population's share is expected to be from that in a cell."""


@dataclass(frozen=True)
class AncestryMap:
    """Its axes are orthonormal in allele frequencies, and span the panel's populations."""

    parts: list[Projection]
    centres: Floats
    """Populations x axes."""
    whitening: Floats
    """Times this, the people of a population scatter with unit variance."""
    radius: float
    """How far most of the panel's people lie from the centre of their ancestry."""
    pure: Floats

    @classmethod
    def of(cls, measured: Measured, populations: Populations) -> Self:
        measured = measured[evenly_spaced(len(measured.sites), MOST_SITES)]
        frequencies = populations.frequencies(measured.alleles)
        mean = frequencies.mean(axis=1, keepdims=True)
        axes = np.linalg.svd(frequencies - mean, full_matrices=False).U
        axes = axes[:, : max(frequencies.shape[1] - 1, 1)]
        scores = measured.alleles.transpose().times(axes) - mean.T @ axes
        places, centres = (scores[::2] + scores[1::2]) / 2, (frequencies - mean).T @ axes
        scatter = places - centres[populations.of_person]
        variances, directions = np.linalg.eigh(scatter.T @ scatter / len(scatter))
        whitening = directions / np.sqrt(variances + 1e-3 * variances.mean() + 1e-9)
        homes = (populations.pure @ centres)[populations.ancestry[populations.of_person]]
        radius = max(float(np.quantile(lengths(places - homes), 0.5)), 1e-3)
        step = projection.MOST_SITES
        runs = [slice(start, start + step) for start in range(0, len(axes), step)]
        parts = [Projection.of(measured[r], axes[r], mean[r]) for r in runs]
        return cls(parts, centres, whitening, radius, populations.pure)

    def place(self, donors: Donors) -> Floats:
        """Donors x axes, or NaN for one with few calls."""
        groups, start = np.zeros(len(donors), int), np.zeros((len(donors), len(self.whitening)))
        total = sum((part(donors, groups) for part in self.parts), start)
        if not self.parts[0].given:
            return total
        rows = np.concatenate([part.where.rows for part in self.parts])
        called = (donors.genotypes(rows) != MISSING).mean(axis=0)
        return total / np.where(called >= LEAST_CALLED, called, np.nan)[:, None]

    def distances(self, places: Floats, others: Floats) -> Floats:
        """In standard deviations of a population."""
        ours, theirs = (times(points, self.whitening).T for points in (places, others))
        return np.sqrt(sum((a[:, None] - b) ** 2 for a, b in zip(ours, theirs, strict=True)))

    def cells(self, most_steps: int) -> Floats:
        """Cells x populations: each ancestry, and mixtures of two where the sites can tell them."""
        homes = self.pure @ self.centres
        steps = (self.distances(homes, homes) // CELL_SPACING).clip(1, most_steps).astype(int)
        between = [
            self.pure[a] + (self.pure[b] - self.pure[a]) * step / steps[a, b]
            for a, b in combinations(range(len(homes)), 2)
            for step in range(1, steps[a, b])
        ]
        return np.array([*self.pure, *between])


def mixture_at(place: Floats, sd: float, centres: Floats, expected: Floats) -> Floats:
    """The mixture of populations that best fits a place that is known to within `sd`."""
    weight, size = sd / MIXTURE_SD, len(centres)
    whole = 100 * (np.abs(centres).max() + weight)
    design = np.vstack([centres.T, weight * np.eye(size), np.full(size, whole)])
    shares = nnls(design, np.concatenate([place, weight * expected, [whole]]), maxiter=50 * size)[0]
    return shares / shares.sum()
