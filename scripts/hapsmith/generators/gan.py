"""The fully connected GAN of Yelmen et al. 2021, with a Wasserstein loss and averaged weights."""

import copy
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from hapsmith.bits import BitMatrix
from hapsmith.generators.base import Generator, TrainingData
from hapsmith.generators.pairing import fit_pairing, pair_by_ancestry
from hapsmith.generators.training import (
    Learner,
    TrainingOptions,
    as_bits,
    reproducible,
    starting_frequencies,
    train,
)

LEAK = 0.01
GRADIENT_PENALTY = 10.0
ADAM_BETAS = (0.5, 0.9)
AVERAGING_RATE = 0.01
DRAW_BATCH = 1000


@dataclass(frozen=True, kw_only=True)
class GanOptions(TrainingOptions):
    updates: int = 6000
    batch_size: int = 64
    learning_rate: float = 0.0005
    latent_size: int = 600
    max_width: int = 256
    critic_steps: int = 1


def _perceptron(widths: list[int]) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.LeakyReLU(LEAK)]
    return nn.Sequential(*layers[:-1])


def _hidden_widths(sites: int, divisors: tuple[float, ...], options: GanOptions) -> list[int]:
    return [min(max(int(sites / divisor), 8), options.max_width) for divisor in divisors]


class Network(nn.Module):
    """Noise in, and each site's chance of the alternative allele out."""

    def __init__(self, frequencies: Tensor, options: GanOptions) -> None:
        super().__init__()
        sites = len(frequencies)
        self.latent_size = options.latent_size
        hidden = _hidden_widths(sites, (1.2, 1.1), options)
        self.layers = _perceptron([options.latent_size, *hidden, sites])
        self.offsets = nn.Buffer(frequencies.logit())

    def forward(self, count: int) -> Tensor:
        noise = torch.randn(count, self.latent_size, device=self.offsets.device)
        return torch.sigmoid(self.layers(noise) + self.offsets)

    @torch.no_grad()
    def draw(self, count: int) -> BitMatrix:
        sizes = np.diff([*range(0, count, DRAW_BATCH), count]).tolist()
        return BitMatrix.stack(as_bits(_alleles(self(size))) for size in sizes)


def _alleles(chances: Tensor) -> Tensor:
    """Draw alleles, and let gradients pass straight through to the chances.

    The critic then sees only zeros and ones on both sides, and rare alleles survive, which
    rounding would remove.
    """
    drawn = (torch.rand_like(chances) < chances).float()
    return drawn + (chances - chances.detach()) if chances.requires_grad else drawn


class GanLearner(Learner):
    def __init__(self, frequencies: Tensor, options: GanOptions, device: torch.device) -> None:
        super().__init__()
        sites = len(frequencies)
        self.critic_steps = options.critic_steps
        self.frequencies = nn.Buffer(frequencies)
        self.network = Network(frequencies, options)
        self.averaged = copy.deepcopy(self.network).requires_grad_(False)
        self.critic = _perceptron([sites, *_hidden_widths(sites, (2, 3), options), 1])
        self.to(device)
        self.optimisers = [
            torch.optim.Adam(part.parameters(), options.learning_rate, ADAM_BETAS, fused=True)
            for part in (self.critic, self.network)
        ]

    def update(self, batch: Tensor) -> None:
        critic_optimiser, network_optimiser = self.optimisers
        artificial = _alleles(self.network(len(batch))) - self.frequencies
        _descend(critic_optimiser, self._critic_loss(batch - self.frequencies, artificial.detach()))
        _descend(network_optimiser, -self.critic(artificial).mean())
        with torch.no_grad():
            for average, latest in zip(
                self.averaged.parameters(), self.network.parameters(), strict=True
            ):
                average.lerp_(latest, AVERAGING_RATE)

    def _critic_loss(self, real: Tensor, artificial: Tensor) -> Tensor:
        shares = torch.rand(len(real), 1, device=real.device)
        between = torch.lerp(real, artificial, shares).requires_grad_()
        (slopes,) = torch.autograd.grad(self.critic(between).sum(), between, create_graph=True)
        penalty = (slopes.norm(dim=1) - 1).square().mean()
        real_scores, artificial_scores = self.critic(torch.cat([real, artificial])).chunk(2)
        loss: Tensor = artificial_scores.mean() - real_scores.mean() + GRADIENT_PENALTY * penalty
        return loss

    def weights(self) -> dict[str, Tensor]:
        return dict(self.averaged.state_dict())

    def draw(self, count: int) -> BitMatrix:
        return self.averaged.draw(count)


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    torch.autograd.backward(loss, inputs=optimiser.param_groups[0]["params"])
    optimiser.step()


class Gan(Generator[GanOptions]):
    kind = "gan"
    options_type = GanOptions

    @classmethod
    def fit(
        cls, data: TrainingData, options: GanOptions, seed: int, checkpoint: Path | None = None
    ) -> Self:
        with reproducible(seed, options.device) as device:
            learner = GanLearner(starting_frequencies(data.alleles), options, device)
            weights, history = train(learner, data.alleles, data.validation, options, seed, checkpoint)
        return cls(options, weights | fit_pairing(data.alleles, np.random.default_rng(seed)), history)

    def sample(self, people: int, seed: int) -> BitMatrix:
        with reproducible(seed, "cpu"):
            network = Network(torch.from_numpy(self.arrays["offsets"]).sigmoid(), self.options)
            network.load_state_dict(
                {name: torch.from_numpy(self.arrays[name]) for name in network.state_dict()}
            )
            haplotypes = network.draw(2 * people)
        return pair_by_ancestry(haplotypes.transpose(), self.arrays, np.random.default_rng(seed))
