"""The training loop of the neural generators: tracking, the best checkpoint, and resuming."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hapsmith.core.arrays import Array, Floats, evenly_spaced
from hapsmith.core.bits import BitMatrix
from hapsmith.core.devices import Replayed
from hapsmith.core.errors import DivergenceError
from hapsmith.core.seeds import derive_seed
from hapsmith.generators.base import identify_training
from hapsmith.generators.training_options import TrainingOptions
from hapsmith.stats.aats import Neighbours

log = logging.getLogger(__name__)

TRACKED_HAPLOTYPES = 1000
DISTANCE_WEIGHT = 2
# Models start at the training frequencies, so one that ends this far off has run away.
RUNAWAY_FREQUENCY_ERROR = 0.2
RUNAWAY_WEIGHT = 1000
AVERAGED_UPDATES = 200

Weights = dict[str, Tensor]


class Learner(nn.Module, ABC):
    """A model in training. Its state dict and optimisers hold all that resuming needs."""

    optimisers: list[torch.optim.Optimizer]

    @abstractmethod
    def update(self, batch: Tensor) -> None:
        """Learn from a batch of haplotypes x sites."""

    @abstractmethod
    def weights(self) -> Weights:
        """What the fitted model keeps a running average of."""

    @abstractmethod
    def draw(self, weights: Weights, count: int) -> BitMatrix:
        """Haplotypes x sites, as a fitted model with these weights would make them."""


def starting_frequencies(alleles: BitMatrix) -> Tensor:
    """Allele frequencies kept just inside 0 and 1, so that their logits are finite."""
    return torch.from_numpy((alleles.row_sums() + 0.1) / (alleles.columns + 0.2)).float()


def as_tensor(haplotypes: BitMatrix, device: torch.device) -> Tensor:
    return torch.from_numpy(haplotypes.unpack()).to(device).float()


def as_weights(arrays: Mapping[str, Array], names: Iterable[str]) -> Weights:
    return {name: torch.from_numpy(arrays[name]) for name in names}


def as_bits(haplotypes: Tensor) -> BitMatrix:
    return BitMatrix.pack(haplotypes.cpu().numpy())


@dataclass
class Progress:
    updates_done: int = 0
    history: list[dict[str, Any]] = field(default_factory=list)
    averaged: Weights = field(default_factory=dict)
    best: Weights = field(default_factory=dict)


def train(
    learner: Learner,
    alleles: BitMatrix,
    validation: BitMatrix,
    options: TrainingOptions,
    seed: int,
    checkpoint: Path | None,
) -> tuple[dict[str, Array], list[dict[str, Any]]]:
    """Train inside `reproducible`; return the best checkpoint's weights, and the history."""
    assert options.updates is not None
    device = next(learner.parameters()).device
    log.info("training on %s", device)
    haplotypes, held_out = alleles.transpose(), validation.transpose()
    frequencies = alleles.row_sums() / alleles.columns
    identity = identify_training(alleles, validation, options, seed)
    progress = _resume(checkpoint, identity, learner)
    step = _stepper(learner, haplotypes, device)
    started, resumed_at = time.monotonic(), progress.updates_done
    ends = np.unique(np.linspace(0, options.updates, options.checkpoints + 1).astype(int))
    for end in ends[ends > resumed_at].tolist():
        # A seed for each stretch makes a resumed run the same as an unbroken one.
        torch.manual_seed(derive_seed(seed, "updates up to", end))
        for update in range(progress.updates_done, end):
            _set_learning_rate(learner, options.learning_rate, update / options.updates)
            step(torch.randint(haplotypes.rows, (options.batch_size,), device=device))
            _average(progress.averaged, learner.weights(), update)
        if not all(weights.abs().max() < RUNAWAY_WEIGHT for weights in learner.parameters()):
            raise _diverged(f"by update {end:,} its weights had grown without bound")
        record = {"update": end, "epoch": end * options.batch_size / haplotypes.rows}
        record |= _track(
            learner.draw(progress.averaged, TRACKED_HAPLOTYPES), haplotypes, held_out, frequencies
        )
        progress.updates_done = end
        progress.history.append(record)
        if _best(progress.history) is record:
            progress.best = {name: value.clone() for name, value in progress.averaged.items()}
        if checkpoint:
            _save(checkpoint, identity, learner, progress)
        pace = (time.monotonic() - started) / (end - resumed_at)
        _report(record, options.updates, pace * (options.updates - end))
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    best = _best(progress.history)
    error = max(best["frequency_error"], progress.history[-1]["frequency_error"])
    if error > RUNAWAY_FREQUENCY_ERROR:
        raise _diverged(f"its allele frequencies ended {error:.2f} away from the cohort's")
    history = [record | {"kept": record is best} for record in progress.history]
    return {name: weights.cpu().numpy() for name, weights in progress.best.items()}, history


def _stepper(learner: Learner, haplotypes: BitMatrix, device: torch.device) -> Replayed:
    """An update on some rows of the haplotypes, which stay packed on the device."""
    octets = torch.from_numpy(haplotypes.words.view(np.uint8)).to(device)
    shifts = torch.arange(8, dtype=torch.uint8, device=device)

    def step(rows: Tensor) -> None:
        bits = (octets[rows, :, None] >> shifts) & 1
        learner.update(bits.flatten(1)[:, : haplotypes.columns].float())

    return Replayed(step)


def adam(parameters: Iterable[Tensor], rate: float, **options: Any) -> torch.optim.Optimizer:
    """With its rate and step count on the device, where a replayed graph sees them change."""
    weights = list(parameters)
    on_device = torch.tensor(rate, device=weights[0].device)
    return torch.optim.Adam(weights, on_device, fused=True, capturable=on_device.is_cuda, **options)


def _average(averaged: Weights, latest: Weights, updates_before: int) -> None:
    """A running mean over the last tenth of the updates so far, or the last AVERAGED_UPDATES."""
    rate = 1 / min(1 + updates_before / 10, AVERAGED_UPDATES)
    for name, weights in latest.items():
        if name not in averaged:
            averaged[name] = weights.clone()
        averaged[name].lerp_(weights, rate)


def _set_learning_rate(learner: Learner, rate: float, share_done: float) -> None:
    """Constant for the first half of training, then falling to zero."""
    for optimiser in learner.optimisers:
        for group in optimiser.param_groups:
            group["lr"].fill_(rate * min(1, 2 * (1 - share_done)))


def _track(
    artificial: BitMatrix, train: BitMatrix, validation: BitMatrix, frequencies: Floats
) -> dict[str, float]:
    errors = artificial.transpose().row_sums() / artificial.rows - frequencies
    record = {"frequency_error": float(np.sqrt(np.mean(errors**2)))}
    sets = {
        name: real for name, real in (("train", train), ("validation", validation)) if real.rows
    }
    size = min(artificial.rows, *(real.rows for real in sets.values()))
    for name, real in sets.items():
        neighbours = Neighbours(real[evenly_spaced(real.rows, size)], artificial[:size])
        patterns = neighbours.patterns(np.arange(size), np.arange(size))
        record[f"aa_truth_{name}"], record[f"aa_syn_{name}"] = patterns["TT"], patterns["SS"]
        record[f"distance_ratio_{name}"] = neighbours.distance_ratio()
    return record


def _best(history: list[dict[str, Any]]) -> dict[str, Any]:
    """The checkpoint nearest to the ideal on validation people, or the last if there are none.

    AATS stops at 1 however poor the genomes are, so the distance ratio ranks those that reach it.
    """
    if "aa_syn_validation" not in history[-1]:
        return history[-1]
    return min(
        reversed(history),
        key=lambda record: (
            (record["aa_truth_validation"] - 0.5) ** 2
            + (record["aa_syn_validation"] - 0.5) ** 2
            + (DISTANCE_WEIGHT * np.log(record["distance_ratio_validation"])) ** 2
        ),
    )


def _report(record: Mapping[str, Any], updates: int, seconds_left: float) -> None:
    people = "validation" if "aa_syn_validation" in record else "train"
    log.info(
        f"update {record['update']:,} of {updates:,} (epoch {record['epoch']:,.0f}): "
        f"{people} AA_truth {record[f'aa_truth_{people}']:.3f}, "
        f"AA_syn {record[f'aa_syn_{people}']:.3f}; {seconds_left:,.0f} s left"
    )


def _diverged(sign: str) -> DivergenceError:
    return DivergenceError(f"Training diverged: {sign}. Lower the model's learning_rate.")


def _save(checkpoint: Path, identity: str, learner: Learner, progress: Progress) -> None:
    state = {
        "identity": identity,
        "learner": learner.state_dict(),
        "optimisers": [optimiser.state_dict() for optimiser in learner.optimisers],
        "progress": vars(progress),
    }
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    partial = checkpoint.with_name(checkpoint.name + ".partial")
    torch.save(state, partial)
    partial.replace(checkpoint)


def _resume(checkpoint: Path | None, identity: str, learner: Learner) -> Progress:
    if checkpoint is None or not checkpoint.exists():
        return Progress()
    device = next(learner.parameters()).device
    state = torch.load(checkpoint, map_location=device, weights_only=True)
    if state["identity"] != identity:
        log.info("starting afresh: the checkpoint is of other data or options")
        return Progress()
    learner.load_state_dict(state["learner"])
    for optimiser, saved in zip(learner.optimisers, state["optimisers"], strict=True):
        optimiser.load_state_dict(saved)
    progress = Progress(**state["progress"])
    log.info("resuming after update %d", progress.updates_done)
    return progress
