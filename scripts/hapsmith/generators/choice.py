"""How a kind of model meets a cohort: as it is, as a chain, or not at all."""

from typing import Any

import numpy as np

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.generators import generator_class
from hapsmith.generators.base import Generator, TrainingData
from hapsmith.generators.chain import Chain, ChainOptions
from hapsmith.generators.chunked import Chunked
from hapsmith.generators.cohorts import training_data, with_trait
from hapsmith.generators.left_out import LeftOut, Reason


def choose_generator(
    kind: str, settings: dict[str, Any], data: TrainingData
) -> tuple[type[Generator[Any]], Any]:
    """The class to fit, and its options. `settings` are the config's options for the model."""
    generator = generator_class(kind)
    options = generator.options_type(**settings)
    if obstacle := generator.obstacle(data, options):
        return LeftOut, Reason(text=f"it was left out, as {obstacle}")
    if not issubclass(generator, Chunked) and generator.count_chunks(data, options) > 1:
        return Chain, ChainOptions(kind=kind, link=settings)
    return generator, options


def plan_training(
    kind: str,
    settings: dict[str, Any],
    train: Cohort,
    validation: Cohort,
    phenotypes: Phenotypes | None,
    seed: int,
) -> tuple[type[Generator[Any]], Any, TrainingData]:
    """The class to fit, its options, and its data with any trait that it is to learn."""
    data = training_data(train, validation)
    generator, options = choose_generator(kind, settings, data)
    if phenotypes and (trait := settings.get("trait")):
        ours, theirs = (
            phenotypes.trait(trait, cohort.people["sample"].tolist())
            for cohort in (train, validation)
        )
        data = with_trait(data, trait, (ours, theirs), np.random.default_rng(seed))
    return generator, options, data
