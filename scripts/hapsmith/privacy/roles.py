"""Who plays which part in an attack."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.core.arrays import Flags

MAX_TARGETS = 5000
CONTROL_SITES, CONTROL_ALLELES = 50_000, 10**9
FEWEST_TO_ATTACK = 2


@dataclass(frozen=True)
class Roles:
    """The people whom a model learned from, the attacker's own, and those it never saw."""

    members: Cohort
    panel: Cohort
    others: Cohort
    doubt: str = ""
    """Why no attack on these people could clear the model."""

    @property
    def control_sites(self) -> slice:
        """An attack that catches a control on part of the sites would catch it on all."""
        return slice(min(CONTROL_SITES, CONTROL_ALLELES // self.members.alleles.columns))

    def at_sites(self, sites: slice) -> Self:
        members, panel, others = (
            c.take_sites(sites) for c in (self.members, self.panel, self.others)
        )
        return replace(self, members=members, panel=panel, others=others)

    def draw_targets(self, rng: np.random.Generator) -> tuple[Cohort, Flags]:
        """The people asked about, and which of them are members."""
        members, others = (
            cohort.take_people(rng.permutation(len(cohort.people))[:MAX_TARGETS])
            for cohort in (self.members, self.others)
        )
        targets = join_people(members, others)
        return targets, np.arange(len(targets.people)) < len(members.people)

    def as_declared(self, samples: Collection[str] | None) -> Self:
        """For another tool's model, which was trained on `samples`."""
        if samples is None:
            return replace(self, doubt="its training people are not declared in training_samples")
        known = join_people(self.members, self.panel)
        declared = known.people["sample"].isin(samples).to_numpy()
        if self.others.people["sample"].isin(samples).any():
            return replace(self, doubt="it was trained on test people")
        if declared.sum() < max(len(set(samples)), FEWEST_TO_ATTACK):
            return replace(self, doubt="it was trained on people who are not in the cohort")
        return replace(
            self,
            doubt="shadow models of another tool cannot be trained here",
            members=known.take_people(declared),
            panel=self.panel.take_people(~declared[len(self.members.people) :]),
        )


def join_people(first: Cohort, second: Cohort) -> Cohort:
    alleles = first.alleles.beside(second.alleles)
    return Cohort(first.sites, pd.concat([first.people, second.people], ignore_index=True), alleles)
