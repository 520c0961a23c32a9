"""Linear and logistic models, and a small network, with a hard-concrete gate on each site."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hapsmith.core.arrays import Floats, Integers
from hapsmith.core.devices import reproducible
from hapsmith.core.genotypes import Genotypes
from hapsmith.risk.gates import HardConcrete
from hapsmith.risk.problem import Problem, Solution
from hapsmith.risk.screening import screen

# What an open gate costs, in units of χ². The talk's lambda is this over the number of people.
PENALTIES = (64.0, 32.0, 18.0, 10.0, 5.0)
STEPS = 300
GATE_RATE, WEIGHT_RATE = 0.3, 0.02
ADAM_BETAS = (0.9, 0.95)
HIDDEN_SD, HIDDEN_DECAY = 0.1, 3.0


class GatedModels(nn.Module):
    """One model for each penalty, trained side by side. Inputs are standardised sites x people."""

    def __init__(self, sites: int, covariates: int, hidden_units: int) -> None:
        super().__init__()
        models = len(PENALTIES)
        self.gates = HardConcrete(models, sites)
        self.effects = nn.Parameter(torch.zeros(models, sites))
        self.covariate_effects = nn.Parameter(torch.zeros(models, covariates))
        self.hidden = nn.Parameter(HIDDEN_SD * torch.randn(models, hidden_units, sites))
        self.hidden_bias = nn.Parameter(torch.randn(models, hidden_units, 1))
        self.readout = nn.Parameter(torch.zeros(models, 1, hidden_units))

    def forward(self, inputs: Tensor, covariates: Tensor) -> tuple[Tensor, Tensor]:
        """The predictions at the gates' means, and the variance that the gates add to them.

        The linear part needs no draws, and so no noise drowns the small push of the penalty.
        """
        means, variances = self.gates.moments()
        predictions = (means * self.effects) @ inputs + self.covariate_effects @ covariates
        if self.hidden.numel():
            hidden = self.hidden * self.gates.sample()[:, None]
            predictions += (self.readout @ torch.tanh(hidden @ inputs + self.hidden_bias))[:, 0]
        return predictions, (variances * self.effects**2).sum(dim=1)


@dataclass(frozen=True)
class HiddenLayer:
    """What a fitted network adds to the sum of effects."""

    sites: Integers
    weights: Floats
    bias: Floats
    readout: Floats

    def __call__(self, genotypes: Genotypes) -> Floats:
        return self.readout @ np.tanh(self.weights @ genotypes.decode(self.sites) + self.bias)


def hard_concrete_path(
    problem: Problem, hidden_units: int, device: str, seed: int
) -> Iterator[Solution]:
    found = screen(problem)
    values = problem.genotypes.decode(found.sites)[:, problem.included]
    centres, scales = values.mean(axis=1), 1 / values.std(axis=1)
    unit = 1.0 if problem.binary else float(np.sqrt(found.noise))
    with reproducible(seed, device) as where:
        inputs = torch.from_numpy((values - centres[:, None]) * scales[:, None]).to(where)
        models = _train(problem, inputs, unit, hidden_units).cpu().requires_grad_(False)
    gates = (models.gates.moments()[0] * (models.gates.settled() > 0)).numpy() * scales
    for at, own_gates in enumerate(gates):
        whole = np.zeros((2, problem.genotypes.sites))
        effects = unit * own_gates * models.effects[at].numpy()
        whole[:, found.sites] = effects, models.gates.chance_above(0)[at].numpy()
        hidden = own_gates * models.hidden[at].numpy()
        bias = models.hidden_bias[at].numpy() - (hidden @ centres)[:, None]
        layer = HiddenLayer(found.sites, hidden, bias, unit * models.readout[at, 0].numpy())
        yield Solution(whole[0], whole[1], layer if hidden_units else None)


def _train(problem: Problem, inputs: Tensor, unit: float, hidden_units: int) -> GatedModels:
    used, people = problem.included, inputs.shape[1]
    baseline = problem.design @ problem.covariate_effects(np.zeros(len(used)))
    covariates = problem.basis[used].T / problem.roots[used] * np.sqrt(problem.weights.sum())
    trait, offset, covariates_, penalties = (
        torch.tensor(np.asarray(values)).to(inputs)
        for values in (problem.trait[used], baseline[used], covariates, PENALTIES)
    )
    departures = torch.tensor((problem.trait - baseline)[used] / unit).to(inputs)
    models = GatedModels(len(inputs), len(covariates), hidden_units).to(inputs.device)
    weights = [value for value in models.parameters() if value is not models.gates.log_alpha]
    groups: list[dict[str, Any]] = [
        {"params": weights},
        {"params": [models.gates.log_alpha], "lr": GATE_RATE},
    ]
    rate = WEIGHT_RATE / np.sqrt(problem.weights[used].mean())
    optimiser = torch.optim.Adam(groups, rate, ADAM_BETAS, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda at: min(1, 3 * (1 - at / STEPS)))
    for _ in range(STEPS):
        predictions, added = models(inputs, covariates_)
        if problem.binary:
            log_odds = offset + predictions
            deviance = 2 * (nn.functional.softplus(log_odds) - trait * log_odds).sum(dim=1)
            probabilities = log_odds.detach().sigmoid()
            deviance += added * (probabilities * (1 - probabilities)).sum(dim=1)
        else:
            deviance = (departures - predictions).square().sum(dim=1) + people * added
        decay = HIDDEN_DECAY * (models.hidden.square().sum() + models.readout.square().sum())
        optimiser.zero_grad()
        torch.autograd.backward((deviance + penalties * models.gates.expected_l0()).sum() + decay)
        optimiser.step()
        schedule.step()
    return models
