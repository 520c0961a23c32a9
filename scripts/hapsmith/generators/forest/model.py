"""The forest generator: an autoregressive model with an exact likelihood."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from hapsmith.arrays import Array, Floats
from hapsmith.bits import WORD, BitMatrix, map_in_threads
from hapsmith.errors import InputError
from hapsmith.generators.base import Generator, Sample, TrainingData
from hapsmith.generators.forest import walk
from hapsmith.generators.forest.ancestry import learn_ancestry
from hapsmith.generators.forest.calibrate import calibrate
from hapsmith.generators.forest.grow import grow_trees
from hapsmith.generators.forest.trees import Trees
from hapsmith.generators.site_list import draw_site_list

log = logging.getLogger(__name__)

MOST_TREES, FEWEST_TREES, HAPLOTYPES_FOR_MOST = 12, 4, 5000
WORDS_PER_TASK = 16
MIN_COUNT, HAPLOTYPES_PER_MIN_COUNT = 20, 40


@dataclass(frozen=True, kw_only=True)
class ForestOptions:
    min_count: int | None = None
    trees: int | None = None


def _tree_count(haplotypes: int, min_count: int) -> int:
    """Large cohorts and strict forests need few, since their trees mostly agree."""
    wanted = 0 if min_count else round(MOST_TREES * np.sqrt(HAPLOTYPES_FOR_MOST / haplotypes))
    return int(np.clip(wanted, FEWEST_TREES, MOST_TREES))


class Forest(Generator[ForestOptions]):
    kind = "forest"
    options_type = ForestOptions

    @classmethod
    def fit(
        cls, data: TrainingData, options: ForestOptions, seed: int, checkpoint: Path | None = None
    ) -> Self:
        rng = np.random.default_rng(seed)
        min_count = options.min_count
        if min_count is None:
            min_count = int(np.clip(data.alleles.columns // HAPLOTYPES_PER_MIN_COUNT, 1, MIN_COUNT))
        sites = draw_site_list(data.alleles, max(min_count // 2, min(min_count, MIN_COUNT)), rng)
        if not len(sites):
            log.warning("no site is common enough for min_count %d", min_count)
            return cls(options, {"sites": sites})
        alleles = data.alleles[sites]
        labels, populations = np.unique(data.populations, return_inverse=True)
        classes, features = learn_ancestry(alleles, populations, min_count // 2, rng)
        count = options.trees or _tree_count(alleles.columns, min_count)
        log.info("%d ancestry classes; growing %d trees a site", len(features), count)
        places = data.chromosomes[sites], data.centimorgans[sites]
        trees = grow_trees(alleles, *places, count, min_count, rng)
        log.info("%s splits; fitting the effects of ancestry", f"{len(trees.node):,}")
        trees, effects = calibrate(trees, alleles, classes, features, min_count, rng)
        people = np.zeros((len(labels), len(features)), np.int64)
        np.add.at(people, (populations, classes), 1)
        arrays = {
            "sites": sites,
            "features": features,
            "effects": effects,
            "labels": labels,
            "people": people,
        }
        return cls(options, arrays | trees._asdict())

    def sample(self, people: int, seed: int) -> Sample:
        if not len(self.arrays["sites"]):
            return self.sample_populations(np.full(people, ""), seed)
        sizes = self.arrays["people"].sum(axis=1)
        labels = np.random.default_rng(seed).choice(
            self.arrays["labels"], people, p=sizes / sizes.sum()
        )
        return self.sample_populations(labels, seed + 1)

    def sample_populations(self, populations: Array, seed: int) -> Sample:
        if not len(self.arrays["sites"]):
            return Sample(BitMatrix.pack(np.zeros((0, 2 * len(populations)))), self.arrays["sites"])
        rng = np.random.default_rng(seed)
        classes = np.empty(len(populations), np.int64)
        for label in np.unique(populations):
            if label not in self.arrays["labels"]:
                raise InputError(f"No training person is in the population {str(label)!r}.")
            sizes = self.arrays["people"][self.arrays["labels"] == label][0]
            own = populations == label
            classes[own] = rng.choice(len(sizes), own.sum(), p=sizes / sizes.sum())
        step = WORDS_PER_TASK * WORD
        parts = np.split(classes.repeat(2), range(step, 2 * len(classes), step))
        jobs = zip(parts, rng.spawn(len(parts)), strict=True)
        words = map_in_threads(lambda job: walk.sample(*self._parameters(), *job), jobs)
        alleles = BitMatrix(np.concatenate(words, axis=1), 2 * len(classes))
        return Sample(alleles, self.arrays["sites"], populations)

    def log_likelihood(self, alleles: BitMatrix, populations: Array | None = None) -> Floats:
        """Of each haplotype (column) at the generated sites, summed exactly over ancestry.

        With `populations`, it is given each haplotype's label, where the model knows that label.
        """
        words = alleles[self.arrays["sites"]].words
        # Few enough haplotypes at a time that their sums over classes stay in the cache.
        parts = np.array_split(words, -(-words.shape[1] // 4), axis=1)
        by_class = map_in_threads(
            lambda part: walk.log_likelihoods(*self._parameters(), np.ascontiguousarray(part)),
            parts,
        )
        people = self.arrays["people"]
        priors = people.sum(axis=0, keepdims=True) / people.sum()
        if populations is not None:
            # One person's worth of everyone keeps each class possible.
            priors = priors + (populations[:, None] == self.arrays["labels"]) @ people
        joint = np.concatenate(by_class)[: alleles.columns] + np.log(
            priors / priors.sum(axis=1)[:, None]
        )
        return np.logaddexp.reduce(joint, axis=1)

    @property
    def reason_to_withhold(self) -> str | None:
        return "the open forest is known to leak" if self.options.min_count == 0 else None

    def _parameters(self) -> tuple[Trees, Floats, Floats]:
        trees = Trees(*(self.arrays[name] for name in Trees._fields))
        return trees, self.arrays["features"], self.arrays["effects"]
