"""The CUDA paths. They import only what a GPU host needs."""

import itertools

import numpy as np
import pytest
import torch

from hapsmith.demography import networks
from hapsmith.generators.gan.model import Gan, GanOptions
from hapsmith.generators.rbm.machine import Machine
from hapsmith.generators.rbm.model import Rbm, RbmOptions
from hapsmith.risk.estimator import RiskScore
from making import data_of, structured_alleles

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")


def test_half_precision_chains_reach_the_exact_distribution():
    torch.manual_seed(0)
    weights, bias, hidden_bias = torch.randn(4, 3), torch.tensor([-7.0, 0, 1, 7]), torch.randn(3)
    states = torch.tensor(list(itertools.product((0.0, 1.0), repeat=4)))
    free = states @ bias + torch.nn.functional.softplus(states @ weights + hidden_bias).sum(1)
    machine = Machine(weights.cuda(), bias.cuda(), hidden_bias.cuda(), "sigmoid")
    found = machine.run_chains(torch.zeros(4_000_000, 4).cuda(), 40).mean(0).cpu().double()
    expected = free.double().softmax(0) @ states.double()
    assert found.logit().tolist() == pytest.approx(expected.logit().tolist(), abs=0.15)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (Gan, GanOptions(updates=600, checkpoints=3, device="cuda")),
        (Rbm, RbmOptions(updates=600, checkpoints=3, device="cuda")),
        (
            Rbm,
            RbmOptions(
                updates=600, checkpoints=3, device="cuda", activation="relu", training="pcd"
            ),
        ),
    ],
)
def test_a_model_trained_there_makes_the_groups(kind, options, tmp_path):
    alleles = structured_alleles(600, 120)
    data = data_of(alleles, structured_alleles(150, 120, seed=1))
    made = kind.fit(data, options, 1, tmp_path / "checkpoint").sample(600, 2).alleles.unpack()
    assert np.corrcoef(np.cov(made).ravel(), np.cov(alleles).ravel())[0, 1] > 0.9


@pytest.mark.parametrize("method", ["hard-concrete", "hard-concrete-network"])
def test_gates_give_the_cpus_score(method):
    rng = np.random.default_rng(0)
    counts = rng.binomial(2, 0.3, (2000, 500))
    trait = counts[:, 7] - counts[:, 300] + rng.normal(size=2000)
    cpu, cuda = (
        RiskScore(method, device=d).fit(counts, trait).predict(counts) for d in ("cpu", "cuda")
    )
    assert np.var(cpu - cuda) < 0.02 * np.var(cpu)


def test_spidna_learns_there_and_gives_the_same_on_the_cpu():
    rng = np.random.default_rng(0)
    sizes = rng.normal(size=(400, 1))
    alleles = rng.random((400, 4, 20, 64)) < 0.25 + 0.05 * sizes[..., None, None]
    inputs = np.packbits(alleles, axis=-1), rng.random((400, 4, 64), np.float32)
    network = networks.train_spidna(*inputs, sizes, 8, 200, torch.device("cuda"))
    found = networks.apply_spidna(network, *inputs)
    assert np.mean((found - sizes) ** 2) < 0.1
    assert networks.apply_spidna(network.cpu(), *inputs) == pytest.approx(found, abs=0.05)
