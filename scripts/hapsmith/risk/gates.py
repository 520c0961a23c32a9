"""Hard-concrete gates (Louizos, Welling and Kingma 2018) as a torch layer."""

import math

import torch
from torch import Tensor, nn

QUADRATURE_POINTS = 24


class HardConcrete(nn.Module):
    """Multiplies its input by gates in [0, 1] that can be exactly 0, and can be learned.

    Add a multiple of `expected_l0()` to the loss. In training each call draws new gates.

    >>> layer = HardConcrete(3, log_alpha=-4).eval()
    >>> layer(torch.ones(3)).tolist(), round(layer.expected_l0().item(), 2)
    ([0.0, 0.0, 0.0], 0.25)
    """

    def __init__(
        self,
        *shape: int,
        log_alpha: float = -2.0,
        temperature: float = 2 / 3,
        stretch: tuple[float, float] = (-0.1, 1.1),
    ) -> None:
        super().__init__()
        self.log_alpha = nn.Parameter(torch.full(shape, float(log_alpha)))
        self.temperature, (self.low, self.high) = temperature, stretch

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs * (self.sample() if self.training else self.settled())

    def sample(self) -> Tensor:
        noise = torch.rand_like(self.log_alpha).logit(eps=1e-7)
        return self._stretched((self.log_alpha + noise) / self.temperature)

    def settled(self) -> Tensor:
        """The gates to predict with."""
        return self._stretched(self.log_alpha)

    def chance_above(self, level: float | Tensor) -> Tensor:
        """One less the distribution function, for a level from 0 up to but not including 1."""
        ratio = (level - self.low) / (self.high - level)
        shift = ratio.log() if isinstance(ratio, Tensor) else math.log(ratio)
        return torch.sigmoid(self.log_alpha - self.temperature * shift)

    def expected_l0(self) -> Tensor:
        """The expected number of open gates along the last axis."""
        return self.chance_above(0).sum(dim=-1)

    def moments(self) -> tuple[Tensor, Tensor]:
        """Each gate's mean and variance, by integrating the distribution function."""
        levels = (torch.arange(QUADRATURE_POINTS).to(self.log_alpha) + 0.5) / QUADRATURE_POINTS
        levels = levels.reshape(-1, *[1] * self.log_alpha.ndim)
        above = self.chance_above(levels)
        mean = above.mean(dim=0)
        return mean, (2 * levels * above).mean(dim=0) - mean**2

    def _stretched(self, log_odds: Tensor) -> Tensor:
        return (log_odds.sigmoid() * (self.high - self.low) + self.low).clamp(0, 1)
