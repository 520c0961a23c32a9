"""Stepwise histories: the prior, some named ones, and their Demes form. Sizes are in log10."""

import demes
import numpy as np

from hapsmith.core.arrays import Floats

WINDOWS, OLDEST, CURVATURE = 21, 130_000, 0.06
STARTS = ((1 + CURVATURE * OLDEST) ** (np.arange(WINDOWS) / (WINDOWS - 1)) - 1) / CURVATURE
"""Generations ago. The last window has no end."""
SMALLEST, LARGEST = 1.0, 5.0

NAMED = {
    "constant": np.full(WINDOWS, 4.0),
    "bottleneck": np.where((STARTS > 500) & (STARTS < 2000), 3.0, 4.3),
    "expansion": np.interp(np.arange(WINDOWS), [7, 13], [4.8, 3.7]),
    "zigzag": np.interp(np.arange(WINDOWS), [4, 8, 12, 16, 20], [4.6, 3.5, 4.6, 3.6, 4.5]),
}


def draw_history(rng: np.random.Generator) -> Floats:
    """Each size is the last one times 0.1 to 10, redrawn when out of bounds."""
    sizes = [rng.uniform(SMALLEST, LARGEST)]
    while len(sizes) < WINDOWS:
        sizes.append(rng.uniform(max(sizes[-1] - 1, SMALLEST), min(sizes[-1] + 1, LARGEST)))
    return np.array(sizes)


def as_demes(log_sizes: Floats, description: str = "") -> demes.Graph:
    epochs = [
        {"end_time": float(start), "start_size": float(10**size)}
        for start, size in zip(STARTS[::-1], log_sizes[::-1], strict=True)
    ]
    builder = demes.Builder(description=description, time_units="generations")
    builder.add_deme("population", epochs=epochs)
    return builder.resolve()
