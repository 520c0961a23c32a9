"""Scenarios simulated with msprime: a history, and the summaries of a sample from it."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import msprime
import numpy as np
import tskit

from hapsmith.core import storage
from hapsmith.core.arrays import Array, Floats
from hapsmith.core.errors import InputError
from hapsmith.demography.histories import NAMED, STARTS, draw_history
from hapsmith.demography.summaries import Segment, Task, statistics, summarise

log = logging.getLogger(__name__)

CONTENT = "shard of scenarios"
REPLICATES, DRAWS_PER_SCENARIO = 5, 50
MOST_RATE_FACTOR = 3

Scenarios = dict[str, Array]
"""A row for each scenario: log_sizes, statistics, windows and gaps.

Simulated ones also have `misrated`: the statistics of the same genealogies at another mutation
rate, which is 10 ** `log_factors` times the task's.
"""


def simulate_genealogy(
    log_sizes: Floats, task: Task, rng: np.random.Generator
) -> tskit.TreeSequence:
    model = msprime.Demography.isolated_model([10 ** log_sizes[0]])
    for start, size in zip(STARTS[1:], log_sizes[1:], strict=True):
        model.add_population_parameters_change(start, initial_size=10**size)
    return msprime.sim_ancestry(
        task.haplotypes // 2,
        demography=model,
        sequence_length=task.segment_length,
        recombination_rate=task.recombination_rate,
        random_seed=rng.integers(1, 2**32),
        record_provenance=False,
    )


def mutate(genealogy: tskit.TreeSequence, rate: float, rng: np.random.Generator) -> Segment:
    trees = msprime.sim_mutations(
        genealogy, rate, model="binary", random_seed=rng.integers(1, 2**32), record_provenance=False
    )
    return Segment.of(trees.sites_position, trees.genotype_matrix().astype(np.int8))


def simulate_scenario(log_sizes: Floats, task: Task, rng: np.random.Generator) -> Scenarios | None:
    """None if a segment has too few SNPs."""
    genealogies, segments = [], []
    for _ in range(task.segments):
        genealogies.append(simulate_genealogy(log_sizes, task, rng))
        segments.append(mutate(genealogies[-1], task.mutation_rate, rng))
        if len(segments[-1].positions) < task.snps:
            return None
    factor = MOST_RATE_FACTOR ** rng.uniform(-1, 1)
    misrated = [mutate(genealogy, factor * task.mutation_rate, rng) for genealogy in genealogies]
    return summarise(segments, task) | {
        "log_sizes": log_sizes,
        "misrated": statistics(misrated, task),
        "log_factors": np.log10([factor]),
    }


def simulate_from_prior(task: Task, count: int, rng: np.random.Generator) -> Scenarios:
    kept: list[Scenarios] = []
    for drawn in range(1, DRAWS_PER_SCENARIO * count + 1):
        if scenario := simulate_scenario(draw_history(rng), task, rng):
            kept.append(scenario)
        if len(kept) == count:
            log.info("kept %d of %d histories", count, drawn)
            return stacked(kept)
    raise InputError(
        f"Hardly any history gives {task.snps} SNPs in {task.segment_length:,} bp. Lower "
        "demography.task.snps, or raise its segment_length or mutation_rate."
    )


def simulate_named(task: Task, rng: np.random.Generator) -> Scenarios:
    found = ((name, simulate_scenario(NAMED[name], task, rng)) for name in [*NAMED] * REPLICATES)
    return stacked([scenario | {"name": np.array(name)} for name, scenario in found if scenario])


def stacked(scenarios: Sequence[Scenarios]) -> Scenarios:
    return {name: np.array([one[name] for one in scenarios]) for name in next(iter(scenarios), {})}


def load_scenarios(folders: Iterable[Path]) -> Scenarios:
    shards = [storage.load(folder, CONTENT)[0] for folder in folders]
    return {name: np.concatenate([shard[name] for shard in shards]) for name in shards[0]}
