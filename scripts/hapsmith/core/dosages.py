"""Genotypes that are not whole calls, such as imputed dosages, at 32 bits each."""

from functools import cached_property
from typing import Self

import numpy as np

from hapsmith.core.arrays import Array, Floats, Integers
from hapsmith.core.genotypes import Genotypes


class Dosages(Genotypes):
    """Its `codes` are sites x padded people, with NaN for what is missing."""

    @classmethod
    def pack(cls, counts: Array) -> Self:
        people, sites = counts.shape
        rows = np.zeros((sites, cls(counts, people).padded_people), np.float32)
        rows[:, :people] = np.where(counts == -1, np.nan, counts).T
        return cls(rows, people)  # type: ignore[arg-type]

    @property
    def can_count(self) -> bool:
        return False

    @cached_property
    def tallies(self) -> Integers:
        """Only the missing calls can be counted."""
        return np.outer(np.isnan(self.codes).sum(axis=1), [0, 1, 0])

    @cached_property
    def means(self) -> Floats:
        if self.fillers is not None:
            return self.fillers
        called = np.maximum(self.people - self.tallies[:, 1], 1)
        return np.nansum(self.codes, axis=1, dtype=float) / called

    @cached_property
    def sums_of_squares(self) -> Floats:
        return self.weighted_squares(np.ones(self.people))
