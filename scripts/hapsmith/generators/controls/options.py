"""The controls' options."""

from dataclasses import dataclass
from typing import Annotated

from hapsmith.generators.kind import Kind, about


@dataclass(frozen=True, kw_only=True)
class NoOptions:
    pass


@dataclass(frozen=True, kw_only=True)
class MosaicOptions:
    effective_size: Annotated[
        float, about("The larger it is, the shorter the copied pieces.", exclusiveMinimum=0)
    ] = 10_000


INDEPENDENT = Kind(model="hapsmith.generators.controls.model:Independent", options=NoOptions)
MOSAIC = Kind(model="hapsmith.generators.controls.model:Mosaic", options=MosaicOptions)
COPY = Kind(model="hapsmith.generators.controls.model:Copy", options=NoOptions)
