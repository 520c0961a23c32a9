"""Phenotype files: traits and covariates, a row for each person."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from hapsmith.cohort.sheets import SAMPLE, SHEET_COLUMNS, as_in_cohort
from hapsmith.cohort.text import heading_key, numbers, read_columns
from hapsmith.core.arrays import Floats
from hapsmith.core.errors import InputError, suggestion

log = logging.getLogger(__name__)

MISSING = {"", ".", "?", "na", "n/a", "#n/a", "#na", "nan", "null", "missing"}
# Among labels these mean something: no medication, say.
MISSING_AMONG_NUMBERS = {"-", "none"}
FEWEST_VALUES, FEWEST_CASES = 10, 5
PLINK_MISSING = -9
CASE_WORDS = {"case": "1", "affected": "1", "yes": "1", "y": "1", "true": "1"}
CONTROL_WORDS = {"control": "0", "unaffected": "0", "no": "0", "n": "0", "false": "0"}
SEX, SEX_WORDS = ("sex", "gender"), {"m": "1", "male": "1", "f": "2", "female": "2"}
NOT_TRAITS = {*SEX, "sid", *(name for names in SHEET_COLUMNS.values() for name in names)}
MOST_LEVELS = 100


@dataclass(frozen=True)
class Phenotypes:
    path: Path
    cells: pd.DataFrame
    """Text by line number, with a `sample` column. A missing value is NaN."""

    @classmethod
    def read(cls, path: Path) -> Self:
        table = read_columns(path, {"sample": SAMPLE}, required=["sample"], keep_others=True)
        if table is None:
            raise InputError(
                f"{path} has no header with a `sample` or `IID` column. A phenotype file has that, "
                "and a column for each trait and covariate."
            )
        table = table.drop_duplicates()
        if (repeated := table["sample"].duplicated()).any():
            line = table.index[repeated][0]
            sample = table.loc[line, "sample"]
            raise InputError(f"{path}, line {line} repeats the sample {sample} with other values.")
        cells = table.mask(table.map(str.casefold).isin(MISSING))
        return cls(path, cells.assign(sample=table["sample"]))

    def column(self, name: str) -> str:
        """The heading that `name` means, in any letter case."""
        headings = list(self.cells.columns.drop("sample"))
        found = [heading for heading in headings if heading.casefold() == name.casefold()]
        if name not in found and len(found) != 1:
            raise InputError(f"{self.path} has no column {name!r}. {suggestion(name, headings)}")
        return name if name in found else found[0]

    def traits(self, covariates: Sequence[str]) -> list[str]:
        """The columns with enough numbers, or cases and controls, other than the covariates."""
        found = self._candidates(list(map(self.column, covariates)))
        if not found:
            raise InputError(
                f"{self.path} has no trait: a column of {FEWEST_VALUES} or more numbers that vary."
            )
        return found

    def has_traits(self, unwanted: Sequence[str]) -> bool:
        return any(name.lower() not in unwanted for name in self._candidates([]))

    def trait(self, name: str, samples: Sequence[str]) -> Floats:
        """NaN where missing. The values 1 and 2, or control and case, become 0 and 1."""
        name = self.column(name)
        values = self._numbers(name)
        levels = set(values.dropna())
        if levels == {0, 1, 2}:
            raise InputError(
                f"{self.path}: {name} has the values 0, 1 and 2, which may be a count or PLINK's "
                "missing, control and case. Write NA for missing, or add 1 to a count."
            )
        if levels == {1, 2}:
            log.info("%s is coded 1 = control, 2 = case", name)
            values -= 1
        return self._for(samples, values).to_numpy(float)

    def own_values(self, name: str, samples: Sequence[str]) -> Floats:
        """Each from its own cell alone, whatever the others hold. Male is 1, and female 2."""
        cells = self.cells[self.column(name)].str.casefold()
        words = SEX_WORDS if heading_key(name) in SEX else CASE_WORDS | CONTROL_WORDS
        plain = cells.replace(words).str.replace("−", "-").str.replace(",", ".")
        values = pd.to_numeric(plain, errors="coerce").astype(float)
        known = values.abs().lt(np.inf) & (values != PLINK_MISSING)
        return self._for(samples, values.where(known)).to_numpy(float)

    def headed(self, keys: Collection[str]) -> list[str]:
        return [name for name in self.cells.columns if heading_key(name) in keys]

    def trait_headings(self) -> list[str]:
        """Those that may be traits or covariates, by the header alone."""
        return [name for name in self.cells.columns if heading_key(name) not in NOT_TRAITS]

    def covariates(self, names: Sequence[str], samples: Sequence[str]) -> Floats:
        """People x columns. Labels get a column each, but for the commonest."""
        columns: list[Floats] = [np.empty((len(samples), 0))]
        for name in map(self.column, names):
            if self._is_numeric(name):
                columns.append(self._for(samples, self._numbers(name)).to_numpy(float))
                continue
            labels = self.cells[name].str.casefold().mask(self.cells[name] == str(PLINK_MISSING))
            levels = labels.sort_values().value_counts().index
            if len(levels) > MOST_LEVELS:
                raise InputError(
                    f"{self.path}: the covariate {name} has {len(levels):,} different labels, and "
                    f"the limit is {MOST_LEVELS}."
                )
            own = self._for(samples, labels)
            columns += [np.where(own.isna(), np.nan, own == level) for level in levels[1:]]
        return np.column_stack(columns)

    def refuse_strangers(self, samples: Sequence[str]) -> None:
        if not as_in_cohort(self.cells["sample"], samples, self.path).isin(samples).any():
            raise InputError(
                f"No sample of {self.path} is in the cohort, whose IDs are like {samples[0]!r}."
            )

    def _candidates(self, covariates: Sequence[str]) -> list[str]:
        names = [name for name in self.trait_headings() if name not in covariates]
        return [name for name in names if self._is_numeric(name) and self._has_enough(name)]

    def _for(self, samples: Sequence[str], values: "pd.Series") -> "pd.Series":
        listed = as_in_cohort(self.cells["sample"], samples, self.path)
        return values.reindex(self.cells.index).set_axis(listed).reindex(list(samples))

    def _as_digits(self, name: str) -> "pd.Series[str]":
        cells = self.cells[name].dropna().str.casefold()
        return cells[~cells.isin(MISSING_AMONG_NUMBERS)].replace(CASE_WORDS | CONTROL_WORDS)

    def _is_numeric(self, name: str) -> bool:
        cells = self._as_digits(name)
        dates = cells.str.fullmatch(r"\d+\.\d\d?\.\d+")
        return bool((cells.str.fullmatch(r"[-+−]?[\d.,]+(e[-+]?\d+)?") & ~dates).mean() > 0.5)

    def _has_enough(self, name: str) -> bool:
        counts = self._numbers(name).value_counts()
        fewest = FEWEST_CASES if len(counts) == 2 else 1
        return bool(len(counts) > 1 and counts.sum() >= FEWEST_VALUES and counts.min() >= fewest)

    def _numbers(self, name: str) -> "pd.Series[float]":
        values = numbers(self._as_digits(name), self.path, f"{name} value")
        coded = values == PLINK_MISSING
        if coded.any() and values[~coded].min() <= PLINK_MISSING + 2:
            raise InputError(
                f"{self.path}, line {coded.idxmax()}: {name} is -9, which is PLINK's code for "
                "missing but lies among its other values. Write NA, or -9.001 for a true value."
            )
        return values.mask(coded)
