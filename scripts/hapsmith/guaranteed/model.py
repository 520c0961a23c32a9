"""All that the generator knows of the donors. It is made of noisy answers, so using it is free."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from hapsmith.core import storage
from hapsmith.core.arrays import Floats
from hapsmith.core.records import from_parts, to_parts
from hapsmith.guaranteed.drift import Drift
from hapsmith.guaranteed.panel import Populations
from hapsmith.guaranteed.strata import Strata
from hapsmith.guaranteed.traits import TraitModel
from hapsmith.guaranteed.variants import Variants

CONTENT = "guaranteed model"


@dataclass(frozen=True)
class GuaranteedModel:
    max_auc: float
    spent: dict[str, float]
    """The share of mu² that went to each purpose."""
    donors: float
    """Their noisy number. A family counts as one."""
    populations: Populations
    centres: Floats
    """Of the populations, on the map of ancestry."""
    strata: Strata
    chromosomes: list[str]
    """The keys of those to make. One may have no measured site."""
    sites: pd.DataFrame
    """Those that were measured."""
    list_is_given: bool
    """Whether they came from the cohort's own list, as an array's do."""
    covered: float
    """The share of the released sites that are near one."""
    drift: Drift
    variants: Variants
    traits: TraitModel
    curve: pd.DataFrame
    """The expected `error` at other values of `max_auc` and numbers of `donors`."""

    def digest(self) -> str:
        """Two measurements never give the same one."""
        return hashlib.sha256(self.drift.shifts.tobytes() + repr(self.donors).encode()).hexdigest()

    def save(self, folder: Path) -> None:
        storage.save(folder, CONTENT, *to_parts(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return from_parts(cls, *storage.load(folder, CONTENT))
