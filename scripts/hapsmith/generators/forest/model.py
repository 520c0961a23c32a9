"""The forest generator: an autoregressive model with an exact likelihood."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from hapsmith.arrays import Array, Floats, Integers
from hapsmith.bits import WORD, BitMatrix, map_in_threads
from hapsmith.errors import InputError
from hapsmith.generators.base import Generator, Sample, TrainingData
from hapsmith.generators.forest import walk
from hapsmith.generators.forest.ancestry import learn_ancestry
from hapsmith.generators.forest.calibrate import calibrate
from hapsmith.generators.forest.grow import grow_trees
from hapsmith.generators.forest.trees import Trees

log = logging.getLogger(__name__)

# Larger cohorts need fewer trees, since each tree is surer.
MOST_TREES, FEWEST_TREES, HAPLOTYPES_FOR_MOST = 12, 3, 5000
WORDS_PER_TASK = 16


@dataclass(frozen=True, kw_only=True)
class ForestOptions:
    min_count: int = 0
    trees: int | None = None


class Forest(Generator[ForestOptions]):
    kind = "forest"
    options_type = ForestOptions

    @classmethod
    def fit(
        cls, data: TrainingData, options: ForestOptions, seed: int, checkpoint: Path | None = None
    ) -> Self:
        rng = np.random.default_rng(seed)
        sites = _generated_sites(data.alleles, options.min_count)
        alleles = data.alleles[sites]
        labels, populations = np.unique(data.populations, return_inverse=True)
        classes, features = learn_ancestry(alleles, populations, options.min_count // 2, rng)
        share = np.sqrt(HAPLOTYPES_FOR_MOST / alleles.columns)
        count = options.trees or int(np.clip(round(MOST_TREES * share), FEWEST_TREES, MOST_TREES))
        log.info("%d ancestry classes; growing %d trees a site", len(features), count)
        places = data.chromosomes[sites], data.centimorgans[sites]
        trees = grow_trees(alleles, *places, count, options.min_count, rng)
        log.info("%s splits; fitting the effects of ancestry", f"{len(trees.node):,}")
        trees, effects = calibrate(trees, alleles, classes, features, rng)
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
        sizes = self.arrays["people"].sum(axis=1)
        labels = np.random.default_rng(seed).choice(
            self.arrays["labels"], people, p=sizes / sizes.sum()
        )
        return self.sample_populations(labels, seed + 1)

    def sample_populations(self, populations: Array, seed: int) -> Sample:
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

    def log_likelihood(self, alleles: BitMatrix) -> Floats:
        """Of each haplotype (column) at the generated sites, summed exactly over ancestry."""
        words = alleles[self.arrays["sites"]].words
        # Few enough haplotypes at a time that their sums over classes stay in the cache.
        parts = np.array_split(words, -(-words.shape[1] // 4), axis=1)
        by_class = map_in_threads(
            lambda part: walk.log_likelihoods(*self._parameters(), np.ascontiguousarray(part)),
            parts,
        )
        sizes = self.arrays["people"].sum(axis=0)
        joint = np.concatenate(by_class)[: alleles.columns] + np.log(sizes / sizes.sum())
        return np.logaddexp.reduce(joint, axis=1)

    def _parameters(self) -> tuple[Trees, Floats, Floats]:
        trees = Trees(*(self.arrays[name] for name in Trees._fields))
        return trees, self.arrays["features"], self.arrays["effects"]


def _generated_sites(alleles: BitMatrix, min_count: int) -> Integers:
    counts = alleles.row_sums()
    sites = np.flatnonzero(np.minimum(counts, alleles.columns - counts) >= min_count)
    if not len(sites):
        raise InputError(f"No site has min_count ({min_count}) copies of each allele. Lower it.")
    return sites
