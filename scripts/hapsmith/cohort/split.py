"""Divide people into training, validation and test sets, keeping each family on one side."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.errors import InputError

SETS = ("train", "validation", "test")
SMALLEST_SET = 2


def load_sets(folders: Mapping[str, Path]) -> dict[str, Cohort]:
    """The three stored sets. They share one table of sites, which can be as large as they are."""
    train = Cohort.load(folders["train"])
    others = {name: replace(Cohort.load(folders[name]), sites=train.sites) for name in SETS[1:]}
    return {"train": train, **others}


def family_codes(people: pd.DataFrame) -> "pd.Series[int]":
    """A number for each family. Someone without a label is a family of one."""
    labels = ("family " + people["family"]).where(
        people["family"] != "", "person " + people["sample"]
    )
    return pd.Series(pd.factorize(labels)[0], index=people.index)


def split_people(
    people: pd.DataFrame,
    validation: float,
    test: float,
    rng: np.random.Generator,
    test_samples: Collection[str] | None = None,
) -> "pd.Series[str]":
    """Each person's set. The shares are of everyone, and hold within each population.

    `test_samples` replaces the test share, and their relatives join them.
    """
    families = family_codes(people)
    sets = pd.Series("train", index=people.index)
    shares = {"test": test, "validation": validation}
    if test_samples is not None:
        unknown = sorted(set(test_samples) - set(people["sample"]))
        if unknown:
            raise InputError(
                f"{len(unknown)} of cohort.test_samples are not in the cohort, "
                f"such as {unknown[0]!r}."
            )
        sets[families.isin(families[people["sample"].isin(test_samples)])] = "test"
        del shares["test"]
    for name, share in shares.items():
        free = sets == "train"
        drawn = _draw_families(people[free], families[free], round(share * len(people)), rng)
        sets[families.isin(drawn)] = name
    for name in SETS:
        size = int((sets == name).sum())
        if size < SMALLEST_SET and not (name == "validation" and validation == 0):
            raise InputError(
                f"The split leaves {size} of {len(people)} people, in {families.nunique()} "
                f"families, in the {name} set, which needs {SMALLEST_SET}. Change `split`, or "
                "check the sheet's family column."
            )
    return sets


def _draw_families(
    people: pd.DataFrame, families: "pd.Series[int]", wanted: int, rng: np.random.Generator
) -> list[int]:
    """Walk the families, shuffled within populations, taking one whenever the draw falls behind."""
    table = people.groupby(families).agg(
        size=("sample", "size"), population=("population", "first")
    )
    table = table.iloc[rng.permutation(len(table))].sort_values("population", kind="stable")
    drawn, owed = [], 0.0
    for family, size in zip(table.index, table["size"], strict=True):
        owed += size * wanted / len(people)
        if owed >= size / 2:
            drawn.append(family)
            owed -= size
    return drawn
