"""Train SPIDNA, and keep its outputs on the training scenarios."""

from hapsmith import storage
from hapsmith.demography.abc import standardised
from hapsmith.demography.model import split_scenarios
from hapsmith.demography.networks import apply_spidna, stored, train_spidna
from hapsmith.demography.simulations import load_scenarios
from hapsmith.devices import reproducible
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    train, options = split_scenarios(load_scenarios(job.inputs("shards")))[0], job.params["spidna"]
    inputs, sizes = (
        (train["windows"], train["gaps"]),
        standardised(train["log_sizes"], train["log_sizes"]),
    )
    with reproducible(job.seed("spidna"), options["device"], job.threads) as device:
        network = train_spidna(*inputs, sizes, options["filters"], options["steps"], device)
        outputs = apply_spidna(network, *inputs)
    storage.save(
        job.output["network"], "network", stored(network, "spidna") | {"outputs": outputs}, {}
    )
