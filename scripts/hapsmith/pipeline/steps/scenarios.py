"""The step that simulates histories. It is apart, so that no edit of a method repeats it."""

from pathlib import Path

import numpy as np

from hapsmith.core import storage
from hapsmith.core.seeds import Seeds
from hapsmith.demography.simulations import CONTENT, simulate_from_prior, simulate_named
from hapsmith.demography.summaries import Task


def simulate_histories(task: Task, shard: str, scenarios: int, seeds: Seeds, folder: Path) -> None:
    rng = np.random.default_rng(seeds("histories", shard))
    made = (
        simulate_named(task, rng) if shard == "named" else simulate_from_prior(task, scenarios, rng)
    )
    storage.save(folder, CONTENT, made, {})
