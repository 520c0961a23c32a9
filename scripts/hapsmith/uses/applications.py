"""The applications that need a public reference: run once on real people, then on each model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from hapsmith.cohort.align import match_sites
from hapsmith.cohort.cohort import Cohort
from hapsmith.core.findings import Findings
from hapsmith.uses import painting, selection
from hapsmith.uses.imputation import Experiment, Imputer, compare_imputation

FEWEST_SITES = 3


@dataclass(frozen=True)
class Applications:
    reference: Cohort
    train: Cohort
    test: Cohort
    imputer: Imputer
    array: Collection[tuple[str, int]] | None = None
    outgroups: Sequence[str] | None = None

    @cached_property
    def _experiment(self) -> Experiment:
        return Experiment.of(self.reference, self.train, self.test, self.array, self.imputer)

    @cached_property
    def _others(self) -> list[Cohort]:
        return selection.outgroups(self.reference, self.outgroups)

    @cached_property
    def _donors(self) -> Cohort | None:
        return painting.donors_of(self.reference)

    def on_real_people(self) -> dict[str, pd.DataFrame]:
        """A table for each application that the reference allows."""
        tables = {"imputation": self._experiment.baselines(self.train)}
        if len(self._others) == 2:
            tables["selection"] = selection.real_scans(self.train, self.test, self._others)
        if self._donors:
            sets = {"train": self.train, "held out": self.test}
            tables["painting"] = pd.concat(
                painting.paint(self._donors, people).assign(genomes=name)
                for name, people in sets.items()
            )
        return tables

    def compare(self, artificial: Cohort, real: Mapping[str, pd.DataFrame]) -> dict[str, Findings]:
        results: dict[str, Findings] = {}
        if len(match_sites(artificial.sites, self.reference.sites)[0]) < FEWEST_SITES:
            return results
        if "imputation" in real:
            results["imputation"] = compare_imputation(
                self._experiment, real["imputation"], artificial
            )
        if "selection" in real:
            results["selection"] = selection.compare_scans(
                real["selection"], artificial, self._others
            )
        if self._donors and len(match_sites(artificial.sites, self._donors.sites)[0]):
            painted = painting.paint(self._donors, artificial)
            results["painting"] = painting.compare_paintings(real["painting"], painted)
        return results
