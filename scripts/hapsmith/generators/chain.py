"""A long region from a model that takes only short ones: a link is fitted to each chunk.

Neighbouring chunks overlap. Each link makes its haplotypes freely, and they are then matched one
to one with those so far, so a chunk keeps exactly the haplotypes that its link made.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.optimize import linear_sum_assignment

from hapsmith.arrays import Array, Floats, Integers, evenly_spaced
from hapsmith.bits import BitMatrix, hamming_distances
from hapsmith.components import Components
from hapsmith.generators import generator_class
from hapsmith.generators.base import Generator, Sample, TrainingData
from hapsmith.generators.chunked import Chunked, Part
from hapsmith.generators.pairing import ancestry_axes, fit_pairing, pair_by_ancestry
from hapsmith.seeds import derive_seed

OVERLAP = 256
LOCAL_AXES, FITTED_HAPLOTYPES, MATCHED_AT_ONCE = 10, 8000, 2000
NATS_PER_DIFFERENCE, HIGHEST_CORRELATION = 1.0, 0.99


@dataclass(frozen=True, kw_only=True)
class ChainOptions:
    kind: str
    link: dict[str, Any]
    """The options of that kind of model."""

    @property
    def generator(self) -> type[Generator[Any]]:
        return generator_class(self.kind)

    @property
    def link_options(self) -> Any:
        return self.generator.options_type(**self.link)


class Chain(Chunked[ChainOptions]):
    kind = "chain"
    options_type = ChainOptions

    @classmethod
    def count_chunks(cls, data: TrainingData, options: ChainOptions) -> int:
        return options.generator.count_chunks(data, options.link_options)

    @classmethod
    def outline(cls, data: TrainingData, options: ChainOptions, seed: int) -> Part:
        """The chunks, how each shows ancestry, and how well it agrees on that with those before."""
        rng, count = np.random.default_rng(seed), cls.count_chunks(data, options)
        borders = data.alleles.rows * np.arange(count + 1) // count
        arrays = fit_pairing(data.alleles, rng) | {"borders": borders}
        alleles = data.alleles.take_columns(evenly_spaced(data.alleles.columns, FITTED_HAPLOTYPES))
        ancestry = ancestry_axes(arrays).project(alleles)
        so_far = np.zeros_like(ancestry)
        for chunk, span in enumerate(_spans(borders)):
            local = Components.fit(alleles[span], LOCAL_AXES, rng)
            scores = local.project(alleles[span])
            slopes = np.linalg.lstsq(scores, ancestry, rcond=1e-6)[0]
            agreement = np.mean(_standard(so_far) * _standard(scores @ slopes), axis=0)
            so_far += scores @ slopes
            own = vars(local) | {"loadings": local.loadings @ slopes, "agreement": agreement}
            arrays |= _prefixed(f"ancestry{chunk}", own)
        return Part(arrays)

    @classmethod
    def fit_chunk(
        cls,
        data: TrainingData,
        options: ChainOptions,
        seed: int,
        outline: Part,
        chunk: int,
        checkpoint: Path | None,
    ) -> Part:
        own = data.at_sites(_spans(outline.arrays["borders"])[chunk])
        own_seed = derive_seed(seed, "link", chunk)
        link = options.generator.fit(own, options.link_options, own_seed, checkpoint)
        return Part(_prefixed(f"link{chunk}", link.arrays), link.history)

    @classmethod
    def join(cls, options: ChainOptions, outline: Part, chunks: Sequence[Part]) -> Self:
        """The history is the first link's."""
        arrays = {name: array for part in (outline, *chunks) for name, array in part.arrays.items()}
        return cls(options, arrays, chunks[0].history)

    def link(self, chunk: int) -> tuple[Generator[Any], slice]:
        """A chunk's model, and its sites."""
        model = self.options.generator(self.options.link_options, self._named(f"link{chunk}"))
        return model, _spans(self.arrays["borders"])[chunk]

    def sample(self, people: int, seed: int) -> Sample:
        rng, pieces = np.random.default_rng(seed), []
        so_far = np.zeros((2 * people, len(self.arrays["pairing_correlations"])))
        left = BitMatrix.zeros(0, 2 * people)
        for chunk, (start, end) in enumerate(pairwise(self.arrays["borders"])):
            model, span = self.link(chunk)
            made = model.sample(people, derive_seed(seed, "link", chunk)).alleles
            axes = self._named(f"ancestry{chunk}")
            agreement = axes.pop("agreement").clip(0, HIGHEST_CORRELATION)
            ancestry = Components(**axes).project(made)
            # The cross term in the log-density of two Gaussians with that correlation.
            pull = _standard(so_far) * agreement / (1 - agreement**2)
            order = _match(left, made[: left.rows], pull, _standard(ancestry), rng)
            made, so_far = made.take_columns(order), so_far + ancestry[order]
            pieces.append(made[start - span.start : end - span.start])
            left = made[max(end - OVERLAP // 2 - span.start, 0) :]
        return Sample(pair_by_ancestry(BitMatrix.stack(pieces), self.arrays, rng))

    @property
    def reason_to_withhold(self) -> str | None:
        return self.link(0)[0].reason_to_withhold

    def _named(self, prefix: str) -> dict[str, Array]:
        parts = ((*name.partition("."), array) for name, array in self.arrays.items())
        return {name: array for first, _, name, array in parts if first == prefix}


def _spans(borders: Integers) -> list[slice]:
    """Each chunk, with half of the overlap on either side."""
    return [
        slice(max(start - OVERLAP // 2, 0), min(end + OVERLAP // 2, borders[-1]))
        for start, end in pairwise(borders.tolist())
    ]


def _match(
    left: BitMatrix, right: BitMatrix, pull: Floats, ancestry: Floats, rng: np.random.Generator
) -> Integers:
    """Which right haplotype goes on from each left one, by their overlap and their ancestry.

    Gumbel noise makes it a draw, as the likeliest matching would tie the chunks too tightly.
    """
    lefts, rights = left.transpose().words, right.transpose().words
    order = np.empty(left.columns, np.int64)
    for batch in np.array_split(np.arange(len(order)), -(-len(order) // MATCHED_AT_ONCE)):
        differences = hamming_distances(lefts[batch], rights[batch])
        scores = pull[batch] @ ancestry[batch].T - NATS_PER_DIFFERENCE * differences
        scores += rng.gumbel(size=scores.shape)
        order[batch] = batch[linear_sum_assignment(scores, maximize=True)[1]]
    return order


def _standard(values: Floats) -> Floats:
    return (values - values.mean(axis=0)) / values.std(axis=0).clip(min=1e-9)


def _prefixed(prefix: str, arrays: dict[str, Array]) -> dict[str, Array]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}
