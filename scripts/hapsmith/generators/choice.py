"""How a kind of model meets a cohort: as it is, as a chain, or not at all."""

from typing import Any

from hapsmith.generators import generator_class
from hapsmith.generators.base import Generator, TrainingData
from hapsmith.generators.chain import Chain, ChainOptions
from hapsmith.generators.chunked import Chunked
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
