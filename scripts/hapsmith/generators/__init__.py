"""Generators of artificial genomes, behind the interface in `base`."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hapsmith import storage

if TYPE_CHECKING:
    from hapsmith.generators.base import Generator

# Imported on demand: torch takes seconds to load.
KINDS = {
    "forest": "hapsmith.generators.forest.model:Forest",
    "rbm": "hapsmith.generators.rbm.model:Rbm",
    "gan": "hapsmith.generators.gan:Gan",
    "independent": "hapsmith.generators.controls:Independent",
    "mosaic": "hapsmith.generators.controls:Mosaic",
    "copy": "hapsmith.generators.controls:Copy",
}
STAND_INS = {
    "chain": "hapsmith.generators.chain:Chain",
    "left out": "hapsmith.generators.left_out:LeftOut",
}


def generator_class(kind: str) -> "type[Generator[Any]]":
    module, name = (KINDS | STAND_INS)[kind].split(":")
    found: type[Generator[Any]] = getattr(import_module(module), name)
    return found


def load_model(folder: Path) -> "Generator[Any]":
    """A stored model of any kind."""
    return generator_class(storage.content_of(folder).removesuffix(" model")).load(folder)
