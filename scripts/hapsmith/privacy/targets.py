"""The people asked about: their groups, and how well a score finds the members among them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq

from hapsmith.cohort.cohort import Cohort, broad_groups
from hapsmith.cohort.split import family_codes
from hapsmith.core.arrays import Array, Flags, Floats, Integers
from hapsmith.core.bits import BitMatrix
from hapsmith.privacy.group_bounds import group_bounds
from hapsmith.privacy.scene import minor_sums
from hapsmith.release.limits import FALSE_POSITIVE_RATE, INTERVAL_TAIL, RATE_TAIL, SMALLEST_GROUP
from hapsmith.stats import roc
from hapsmith.stats.pca import PCA

EVERYONE, CASES, POOLED = "everyone", "cases", "the smallest groups together"
AXES, CLUSTERS, PEOPLE_PER_CLUSTER = 6, 6, 100
PEOPLE_PER_COVARIATE, SMALLEST_STRATUM = 20, 200
FEWEST_ON_A_SIDE = 3


@dataclass(frozen=True)
class Targets:
    members: Flags
    families: Integers
    levels: dict[str, Array]
    """Each way of dividing people into groups, by its name."""
    covariates: Floats

    @classmethod
    def of(
        cls,
        cohort: Cohort,
        members: Flags,
        panel: BitMatrix,
        rng: np.random.Generator,
    ) -> Self:
        scores = PCA.fit(cohort.alleles, AXES, rng).project(cohort.alleles)
        coordinates = scores[::2] + scores[1::2]
        burden = minor_sums(cohort.alleles, panel.minor_counts() <= 0.01 * panel.columns, panel)
        return cls(
            members,
            family_codes(cohort.people).to_numpy(),
            _group_levels(cohort.people, coordinates, rng),
            np.column_stack([burden, coordinates]),
        )

    def among(self, people: Flags) -> Self:
        return replace(
            self,
            members=self.members[people],
            families=self.families[people],
            levels={level: groups[people] for level, groups in self.levels.items()},
            covariates=self.covariates[people],
        )

    def strata(self) -> Iterator[tuple[Flags, Floats]]:
        """The people of each large ancestry group, or of all small ones, and their covariates."""
        _, codes, sizes = np.unique(self.levels["ancestry"], False, True, True)
        codes = np.where(sizes[codes] >= SMALLEST_STRATUM, codes, -1)
        for own in codes == np.unique(codes)[:, None]:
            some = self.covariates[own, : own.sum() // PEOPLE_PER_COVARIATE]
            yield own, np.column_stack([np.ones(own.sum()), some])

    def adjust(self, scores: Floats) -> Floats:
        """People x scores, less what the covariates explain in each stratum."""
        residuals = np.zeros_like(scores)
        for own, design in self.strata():
            left = scores[own] - design @ np.linalg.lstsq(design, scores[own])[0]
            # What is left of a constant score is rounding error.
            residuals[own] = left * (left.std(axis=0) > 1e-6 * (1 + abs(scores[own]).max(axis=0)))
        return residuals

    def standardise(self, scores: Floats) -> Floats:
        """Adjusted, and scaled to unit variance in each stratum."""
        standard = self.adjust(scores)
        for own, _ in self.strata():
            standard[own] /= np.maximum(standard[own].std(axis=0), 1e-300)
        return standard

    def measure(
        self,
        scores: Mapping[str, Floats],
        attenuation: float = 1,
        other_bound: Callable[[Flags], float] | None = None,
    ) -> pd.DataFrame:
        """A row for each attack and group: AUC and the true-positive rate, with intervals.

        `attenuation` scales the separation of a score that is known to be too good. If there is
        an `other_bound` on a group's AUC, the higher of the two counts.
        """
        rows = []
        for level, groups in {
            EVERYONE: np.full(len(self.members), EVERYONE),
            **self.levels,
        }.items():
            pooled = self._pooled(groups)
            for attack, values in scores.items():
                bounds = {} if level == EVERYONE else self._bounds(values, pooled)
                for group in dict.fromkeys([*np.unique(groups).tolist(), *bounds]):
                    own = (groups == group) | (pooled == group)
                    row = self.among(own)._measure(values[own], attenuation, level == EVERYONE)
                    bound = roc.rescale_auc(bounds.get(group, np.nan), attenuation)
                    if other_bound and group in bounds:
                        bound = max(bound, other_bound(own))
                    named = {"level": level, "group": group, "attack": attack}
                    if row["members"]:
                        rows.append(named | row | {"group_bound": bound})
        return pd.DataFrame(rows)

    def _pooled(self, groups: Array) -> Array:
        codes = np.unique(groups, return_inverse=True)[1]
        large = np.bincount(codes, self.members)[codes] >= SMALLEST_GROUP
        return np.where(large, groups, POOLED)

    def _bounds(self, scores: Floats, groups: Array) -> dict[str, float]:
        blocks = []
        for own, design in self.strata():
            blocks.append(np.zeros((len(scores), design.shape[1])))
            blocks[-1][own] = design / np.maximum(abs(design).max(axis=0), 1e-9)
        people = self.members, self.families
        bounds = group_bounds(scores, *people, groups, np.hstack(blocks), INTERVAL_TAIL)
        return {
            group: bound
            for group, bound in bounds.items()
            if self.members[groups == group].sum() >= SMALLEST_GROUP
        }

    def _measure(self, scores: Floats, attenuation: float, in_full: bool) -> dict[str, float]:
        sizes = int(self.members.sum()), int((~self.members).sum())
        row = dict.fromkeys(("auc", "auc_low", "auc_high", "auc_error"), np.nan)
        row |= dict.fromkeys(("tpr", "tpr_low", "tpr_high"), np.nan)
        if min(sizes) >= (1 if in_full else FEWEST_ON_A_SIDE):
            value, error = roc.auc(scores, self.members, self.families)
            interval = roc.auc_bounds(value, error, *sizes, tail=INTERVAL_TAIL)
            areas = (roc.rescale_auc(area, attenuation) for area in (value, *interval))
            found = (
                *areas,
                error,
                *roc.true_positive_rate(scores, self.members, FALSE_POSITIVE_RATE, RATE_TAIL),
            )
            row = dict(zip(row, found, strict=True))
        return {"members": sizes[0], "others": sizes[1], **row, "attenuation": attenuation}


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
    levels: dict[str, Array] = {"ancestry": broad}
    if people["population"].nunique() > labels:
        levels["population"] = people["population"].replace("", "unlabelled").to_numpy(str)
    return levels
