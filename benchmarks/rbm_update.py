"""Time one RBM update beside the `rbms` package, at the same sizes and steps, on one thread.

pip install --no-deps rbms h5py
python benchmarks/rbm_update.py [cuda]
"""

import sys
import time
from collections.abc import Callable

import numba
import torch
from rbms.bernoulli_bernoulli.classes import BBRBM
from rbms.training.pcd import fit_batch_pcd

from hapsmith.core.devices import Replayed
from hapsmith.generators.rbm.model import RbmLearner, RbmOptions

# Sites, hidden units, chains and Gibbs steps.
SIZES = ((805, 100, 100, 10), (805, 256, 128, 50), (10_000, 500, 500, 10))


DEVICE = torch.device(sys.argv[1] if sys.argv[1:] else "cpu")
UPDATES = 50 if DEVICE.type == "cuda" else 1


def fastest(update: Callable[[], None]) -> float:
    times = []
    for _ in range(4):
        started = time.perf_counter()
        for _ in range(UPDATES):
            update()
        torch.get_device_module(DEVICE).synchronize()
        times.append((time.perf_counter() - started) / UPDATES)
    return min(times)


def compare(sites: int, hidden: int, chains: int, steps: int) -> tuple[float, float]:
    """Untrained weights, at which the most hidden units flip: hapsmith's slowest case."""
    frequencies = torch.distributions.Beta(0.3, 1.5).sample((sites,)).clamp(0.001, 0.999)
    batch = torch.bernoulli(frequencies.expand(chains, -1)).to(DEVICE)
    options = RbmOptions(hidden_units=hidden, batch_size=chains, gibbs_steps=steps, training="pcd")
    ours = RbmLearner(frequencies, None, options, DEVICE)
    step, weights = Replayed(ours.update), torch.ones(chains).to(DEVICE)
    theirs = BBRBM(
        ours.couplings.data.clone(), frequencies.logit().to(DEVICE), torch.zeros(hidden).to(DEVICE)
    )
    state = theirs.init_chains(chains)
    optimiser = torch.optim.SGD(theirs.parameters(), lr=0.001, maximize=True)

    def their_update() -> None:
        nonlocal state
        optimiser.zero_grad(set_to_none=False)
        state, _ = fit_batch_pcd((batch, weights), state, theirs, steps, beta=1.0)
        optimiser.step()

    theirs.init_grad()
    return fastest(lambda: step(batch)), fastest(their_update)


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    numba.set_num_threads(1)
    print("sites\thidden\tchains\tsteps\thapsmith_ms\trbms_ms\tratio")
    for size in SIZES:
        ours, theirs = compare(*size)
        print(*size, f"{ours * 1e3:.2f}", f"{theirs * 1e3:.2f}", f"{theirs / ours:.1f}", sep="\t")
