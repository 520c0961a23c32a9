"""Genetic positions, from a map in the SHAPEIT, HapMap or PLINK layout."""

from pathlib import Path

import numpy as np
import pandas as pd

from hapsmith.cohort.regions import chromosome_key
from hapsmith.cohort.sheets import CHROMOSOME, POSITION
from hapsmith.cohort.text import numbers, read_columns, read_rows
from hapsmith.core.arrays import Floats
from hapsmith.core.errors import InputError

DEFAULT_CM_PER_BP = 1e-6
LOWEST_CM_PER_BP, LONG_ENOUGH_BP = 3e-8, 1e6
COLUMNS = {"chrom": CHROMOSOME, "pos": POSITION, "cm": ("cm", "mapcm", "geneticmapcm")}


def genetic_positions(sites: pd.DataFrame, path: Path | None) -> Floats:
    """Centimorgans: interpolated in the map, and at 1 cM/Mb beyond its ends or without one."""
    positions = sites["pos"].to_numpy()
    centimorgans = positions * DEFAULT_CM_PER_BP
    if path is None:
        return centimorgans
    points = read_map(path)
    keys = sites["chrom"].map(chromosome_key).to_numpy()
    if "chrom" not in points:
        if len(set(keys)) > 1:
            raise InputError(f"{path} has no chromosome column, and the cohort has several.")
        points["chrom"] = keys[0]
    for key in pd.unique(keys):
        own = _check(points[points["chrom"] == key].sort_values(["pos", "cm"]), key, path)
        here = positions[keys == key]
        beyond = here - here.clip(own["pos"].iloc[0], own["pos"].iloc[-1])
        centimorgans[keys == key] = (
            np.interp(here, own["pos"], own["cm"]) + beyond * DEFAULT_CM_PER_BP
        )
    return centimorgans


def read_map(path: Path) -> pd.DataFrame:
    table = read_columns(path, COLUMNS, required=["pos", "cm"])
    if table is None:
        rows = read_rows(path)
        if {len(cells) for cells in rows.values()} != {4}:
            raise InputError(
                f"{path} is not a genetic map. It needs a header with pos, chr and cM, or the "
                "HapMap header, or PLINK's four columns: chromosome, ID, cM and position."
            )
        columns = ["chrom", "id", "cm", "pos"]
        table = pd.DataFrame(list(rows.values()), index=list(rows), columns=columns, dtype=str)
    points = pd.DataFrame(
        {
            "pos": numbers(table["pos"], path, "position", whole=True),
            "cm": numbers(table["cm"], path, "genetic position"),
        }
    )
    return points.assign(chrom=table["chrom"].map(chromosome_key)) if "chrom" in table else points


def _check(points: pd.DataFrame, chromosome: str, path: Path) -> pd.DataFrame:
    if points.empty:
        raise InputError(f"The genetic map {path} has no point on chromosome {chromosome}.")
    if points["cm"].nunique() == 1:
        raise InputError(
            f"{path} is a genetic map with no distances on chromosome {chromosome}: every point "
            "has the same cM. Give a real map, or none."
        )
    span = points["pos"].iloc[-1] - points["pos"].iloc[0]
    if span > LONG_ENOUGH_BP and points["cm"].max() - points["cm"].min() < LOWEST_CM_PER_BP * span:
        raise InputError(
            f"{path} has under 0.03 cM per Mb on chromosome {chromosome}, so it seems to be in "
            "Morgans. Multiply its genetic positions by 100."
        )
    falls = points["cm"].diff() < 0
    if falls.any():
        raise InputError(
            f"{path}, line {falls.idxmax()}: cM falls as the position rises. The column must hold "
            "genetic positions, not rates."
        )
    return points
