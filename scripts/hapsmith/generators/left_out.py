"""What stands in for a model that the cohort is too long for, so that the others can go on."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from hapsmith.bits import BitMatrix
from hapsmith.generators.base import Generator, Sample, TrainingData

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Reason:
    text: str


class LeftOut(Generator[Reason]):
    """It makes people without sites."""

    kind = "left out"
    options_type = Reason

    @classmethod
    def instead_of(cls, generator: type[Generator[Any]], data: TrainingData) -> Self:
        text = (
            f"it was left out, as a {generator.kind} takes up to {generator.most_sites:,} sites, "
            f"not {data.alleles.rows:,}; narrow cohort.region or thin with cohort.sites"
        )
        log.warning(text)
        return cls.fit(data, Reason(text=text), 0)

    @classmethod
    def fit(
        cls, data: TrainingData, options: Reason, seed: int, checkpoint: Path | None = None
    ) -> Self:
        return cls(options, {})

    def sample(self, people: int, seed: int) -> Sample:
        return Sample(BitMatrix.zeros(0, 2 * people), np.empty(0, np.int64))

    @property
    def reason_to_withhold(self) -> str:
        return self.options.text
