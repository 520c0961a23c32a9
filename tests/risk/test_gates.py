import math

import pytest
import torch

from hapsmith.risk.gates import HardConcrete


@pytest.mark.parametrize(("log_alpha", "temperature"), [(-2, 2 / 3), (0, 0.3), (1.5, 1.0)])
def test_draws_follow_the_closed_forms(log_alpha, temperature):
    torch.manual_seed(0)
    layer = HardConcrete(400_000, log_alpha=log_alpha, temperature=temperature).requires_grad_(
        False
    )
    gates = layer(torch.ones(400_000))

    def below(level):
        concrete = (level + 0.1) / 1.2
        return 1 / (1 + math.exp(log_alpha) * (concrete / (1 - concrete)) ** -temperature)

    for level in (0, 0.2, 0.7):
        assert (gates <= level).float().mean() == pytest.approx(below(level), abs=0.003)
    assert (gates == 1).float().mean() == pytest.approx(1 - below(1), abs=0.003)
    assert layer.expected_l0() / 400_000 == pytest.approx(1 - below(0), rel=1e-4)
    mean, variance = (values[0].item() for values in layer.moments())
    assert (mean, variance) == pytest.approx((gates.mean().item(), gates.var().item()), abs=0.003)
