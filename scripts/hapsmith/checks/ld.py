"""Linkage disequilibrium: haplotype r² between common sites, against the test people's."""

from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from hapsmith.checks.comparison import Comparison, by_genomes, equal_sets, estimate
from hapsmith.checks.frequencies import correlation
from hapsmith.cohort.regions import MAX_POSITION
from hapsmith.core.arrays import Integers, evenly_spaced
from hapsmith.core.bits import BitMatrix, Pairs, r_squared
from hapsmith.core.findings import Findings

MAX_PAIRS = 50_000
# Chromosomes are laid on one line, further apart than any two sites on the same one.
CHROMOSOME_SPACING = 4 * MAX_POSITION
BINS = {
    "0_10kb": (0, 10_000),
    "10_100kb": (10_000, 100_000),
    "100_500kb": (100_000, 500_000),
    "beyond_500kb": (500_000, MAX_POSITION),
    "between_chromosomes": (MAX_POSITION, 2**60),
}
DECAY_EDGES = (0, *np.logspace(2.5, 8.5, 19).astype(int))
MIN_DECAY_PAIRS = 10
MATRIX_SITES = 150
MATRIX_SPAN = 1500


def check_ld(comparison: Comparison) -> Findings:
    common = comparison.train.is_common()
    if common.sum() < 2:
        return Findings()
    sites, rng = comparison.sites[common], comparison.rng("ld")
    sets = (
        alleles[common] for alleles in (comparison.test, comparison.artificial, comparison.train)
    )
    test, artificial, real = equal_sets(*sets)
    line = pd.factorize(sites["chrom"])[0] * CHROMOSOME_SPACING + sites["pos"].to_numpy()
    binned = {name: pairs_between(line, *span, rng) for name, span in BINS.items()}
    binned = {name: pairs for name, pairs in binned.items() if len(pairs[0])}

    def statistic(alleles: BitMatrix, chosen: Integers) -> dict[str, float]:
        ours, theirs = (
            [r_squared(either, pairs, chosen) for pairs in binned.values()]
            for either in (alleles, test)
        )
        ratios = {
            f"r2_ratio_{name}": float(own.mean() / target.mean()) if target.any() else float("nan")
            for name, own, target in zip(binned, ours, theirs, strict=True)
        }
        return ratios | {
            "r2_correlation": correlation(np.concatenate(ours), np.concatenate(theirs))
        }

    metrics = estimate(partial(statistic, artificial), partial(statistic, real), test.columns, rng)
    matched = metrics["metric"] == "r2_correlation"
    metrics.loc[matched, "low"] = metrics.loc[matched, ["low", "value"]].min(axis=1)
    metrics.loc[matched, "high"] = metrics.loc[matched, "high"].clip(upper=1)
    tables = {
        "ld_decay": _decay({"test": test, "artificial": artificial}, line, rng),
        "ld_matrix": _matrix(test, artificial),
    }
    return Findings(metrics, tables)


def pairs_between(line: Integers, nearest: int, farthest: int, rng: np.random.Generator) -> Pairs:
    """Pairs over `nearest` and at most `farthest` apart: all, or a random MAX_PAIRS."""
    starts = np.searchsorted(line, line + nearest, side="right")
    counts = np.searchsorted(line, line + farthest, side="right") - starts
    ends = counts.cumsum()
    picks = np.sort(rng.choice(ends[-1], min(ends[-1], MAX_PAIRS), replace=False))
    first = np.searchsorted(ends, picks, side="right")
    return first, starts[first] + picks - (ends - counts)[first]


def _decay(sets: dict[str, BitMatrix], line: Integers, rng: np.random.Generator) -> pd.DataFrame:
    bins = [pairs_between(line, *span, rng) for span in pairwise(DECAY_EDGES)]
    bins = [pairs for pairs in bins if len(pairs[0]) >= MIN_DECAY_PAIRS]
    facts = pd.DataFrame(
        [(np.mean(line[second] - line[first]), len(first)) for first, second in bins],
        columns=["distance", "pairs"],
    )
    return by_genomes(
        **{
            name: facts.assign(r2=[r_squared(alleles, pairs).mean() for pairs in bins])
            for name, alleles in sets.items()
        }
    )


def _matrix(test: BitMatrix, artificial: BitMatrix) -> pd.DataFrame:
    """Evenly spaced sites from the middle of the data, numbered in order."""
    span = min(test.rows, MATRIX_SPAN)
    shown = (test.rows - span) // 2 + evenly_spaced(span, MATRIX_SITES)
    first, second = np.triu_indices(len(shown), 1)
    pairs = shown[first], shown[second]
    r2 = {"r2_test": r_squared(test, pairs), "r2_artificial": r_squared(artificial, pairs)}
    return pd.DataFrame({"first": first, "second": second, **r2})
