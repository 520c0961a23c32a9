"""Three generators that give every figure its scale: no linkage, plain copying, and the truth."""

from pathlib import Path
from typing import Self

import numpy as np

from hapsmith.core.arrays import genetic_gaps, haplotypes_of
from hapsmith.core.bits import BitMatrix, chunks
from hapsmith.generators.base import Generator, Sample, TrainingData
from hapsmith.generators.controls.options import MosaicOptions, NoOptions


class Independent(Generator[NoOptions]):
    """Each allele is drawn by itself, at its training frequency."""

    kind = "independent"
    options_type = NoOptions

    @classmethod
    def fit(
        cls, data: TrainingData, options: NoOptions, seed: int, checkpoint: Path | None = None
    ) -> Self:
        return cls(options, {"frequencies": data.alleles.row_sums() / data.alleles.columns})

    def sample(self, people: int, seed: int) -> Sample:
        rng, frequencies = np.random.default_rng(seed), self.arrays["frequencies"][:, None]
        parts = (frequencies[rows] for rows in chunks(len(frequencies), 2 * people))
        return Sample(
            BitMatrix.stack(
                BitMatrix.pack(rng.random((len(part), 2 * people)) < part) for part in parts
            )
        )

    @property
    def reason_to_withhold(self) -> str:
        return "they are a control, with no linkage"


class Copy(Generator[NoOptions]):
    """The training people themselves, in random order, and again if more are wanted."""

    kind = "copy"
    options_type = NoOptions

    @classmethod
    def fit(
        cls, data: TrainingData, options: NoOptions, seed: int, checkpoint: Path | None = None
    ) -> Self:
        return cls(options, {"alleles": data.alleles.words, "populations": data.populations})

    def sample(self, people: int, seed: int) -> Sample:
        populations = self.arrays["populations"]
        chosen = np.resize(np.random.default_rng(seed).permutation(len(populations)), people)
        alleles = BitMatrix(self.arrays["alleles"], 2 * len(populations))
        return Sample(alleles.take_columns(haplotypes_of(chosen)), populations=populations[chosen])

    @property
    def reason_to_withhold(self) -> str:
        return "they are the training people"


class Mosaic(Generator[MosaicOptions]):
    """Li and Stephens's copying process within each population, as in HAPGEN and HAPNEST."""

    kind = "mosaic"
    options_type = MosaicOptions

    @classmethod
    def fit(
        cls, data: TrainingData, options: MosaicOptions, seed: int, checkpoint: Path | None = None
    ) -> Self:
        arrays = {"alleles": data.alleles.words, "populations": data.populations}
        return cls(options, arrays | {"gaps": genetic_gaps(data.chromosomes, data.centimorgans)})

    def sample(self, people: int, seed: int) -> Sample:
        rng, populations = np.random.default_rng(seed), np.sort(self.arrays["populations"])
        by_population = haplotypes_of(np.argsort(self.arrays["populations"], kind="stable"))
        panel = BitMatrix(self.arrays["alleles"], len(by_population))
        labels = rng.choice(populations, people)
        first = 2 * np.searchsorted(populations, labels).repeat(2)
        donors = 2 * np.searchsorted(populations, labels, side="right").repeat(2) - first
        switches_per_cm = 4 * self.options.effective_size / 100 / donors
        theta = 1 / (1 / np.arange(1, panel.columns)).sum()
        mutation = theta / (2 * (panel.columns + theta))
        source, rows = np.zeros(2 * people, np.int64), []
        for site, gap in enumerate(self.arrays["gaps"]):
            switching = rng.standard_exponential(2 * people) < gap * switches_per_cm
            source[switching] = by_population[first[switching] + rng.integers(donors[switching])]
            copied = panel[site : site + 1].unpack()[:, source]
            rows.append(BitMatrix.pack(copied != (rng.random(2 * people) < mutation)))
        return Sample(BitMatrix.stack(rows), populations=labels)

    @property
    def reason_to_withhold(self) -> str:
        return "they are long pieces of the training people"
