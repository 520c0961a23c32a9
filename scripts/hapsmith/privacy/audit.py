"""Attack one model's release."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from hapsmith.arrays import Flags, Floats
from hapsmith.cohort.cohort import Cohort
from hapsmith.privacy.copies import count_copies
from hapsmith.privacy.membership import attack_membership
from hapsmith.privacy.publishable import public_labels
from hapsmith.privacy.scene import Scene
from hapsmith.privacy.trait_attacks import KnownTraits
from hapsmith.privacy.usefulness import usefulness
from hapsmith.uses.traits import Traits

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
            members=known.take_people(declared),
            panel=self.panel.take_people(~declared[len(self.members.people) :]),
        )


def join_people(first: Cohort, second: Cohort) -> Cohort:
    alleles = first.alleles.beside(second.alleles)
    return Cohort(first.sites, pd.concat([first.people, second.people], ignore_index=True), alleles)


def audit_privacy(
    release: Cohort,
    roles: Roles,
    taught: Floats,
    seed: int,
    phenotypes: tuple[pd.DataFrame, Traits] | None = None,
) -> dict[str, pd.DataFrame]:
    """The tables `attacks`, `copies` and `exposure`. The first two need sites and a panel.

    `taught` is from `taught_by_donors`. With the release's phenotypes and the real ones, there is
    also `phenotype_attacks`.
    """
    facts: dict[str, object] = {
        "sites": len(release.sites),
        "people": len(release.people),
        "panel": len(roles.panel.people),
        "doubt": roles.doubt,
        **dict.fromkeys(("usefulness", "usefulness_low", "usefulness_high"), np.nan),
    }
    if not len(release.sites) or len(roles.panel.people) < FEWEST_TO_ATTACK:
        return {"exposure": pd.DataFrame([facts])}
    targets, is_member = _draw_targets(roles, np.random.default_rng(seed))
    panel, targets = (_labelled_as_released(c, roles.members) for c in (roles.panel, targets))
    scene = Scene(release, panel, targets, seed)
    known = None
    if phenotypes and phenotypes[0].shape[1] > 1:
        drawn, traits = phenotypes
        known = KnownTraits(drawn.drop(columns="sample"), traits.of(panel), traits.of(targets))
        facts["phenotyped_panel"] = known.panel[known.release.columns].count().min()
    tables = {"copies": _count_copies(scene, roles)}
    tables |= attack_membership(scene, is_member, known)
    worth = usefulness(scene, roles.members.alleles, taught)
    facts |= dict(zip(("usefulness", "usefulness_low", "usefulness_high"), worth, strict=True))
    return tables | {"exposure": pd.DataFrame([facts])}


def _draw_targets(roles: Roles, rng: np.random.Generator) -> tuple[Cohort, Flags]:
    """The people asked about, and which of them are members."""
    members, others = (
        cohort.take_people(rng.permutation(len(cohort.people))[:MAX_TARGETS])
        for cohort in (roles.members, roles.others)
    )
    targets = join_people(members, others)
    return targets, np.arange(len(targets.people)) < len(members.people)


def _count_copies(scene: Scene, roles: Roles) -> pd.DataFrame:
    rows = scene.released_sites
    held_out = roles.others.alleles[rows].beside(roles.panel.alleles[rows])
    return count_copies(scene.release.alleles, roles.members.alleles[rows], held_out)


def _labelled_as_released(cohort: Cohort, donors: Cohort) -> Cohort:
    """The attacker knows each person's label in the release's terms."""
    return replace(
        cohort,
        people=cohort.people.assign(released_label=public_labels(cohort.people, donors.people)),
    )
