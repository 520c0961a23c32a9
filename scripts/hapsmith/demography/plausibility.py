"""Whether observed statistics are like those that the simulations produce."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hapsmith.core.arrays import Array, Floats
from hapsmith.demography import networks
from hapsmith.demography.abc import standardised
from hapsmith.demography.simulations import Scenarios
from hapsmith.demography.summaries import Task

NEIGHBOURS, VARIANCE_FLOOR, FAMILIAR_SHARE = 400, 1e-4, 0.99
CAUSES = {
    "spectrum": "the frequency spectrum, as with array sites or a filter on frequency",
    "LD": "LD, as when the sites are thinned or the mutation or recombination rate is wrong",
    "tracts": "the lengths of identical tracts, as with thinned sites, wrong rates or relatives",
    "haplotypes": "the number of distinct haplotypes, as with thinned sites or genotyping errors",
}


@dataclass(frozen=True)
class Plausibility:
    """Two tests, each of which 1% of the calibration scenarios fail.

    One is for anything strange. The other looks for a wrong mutation rate, which moves the
    statistics much as another history would, and so hides from the first.
    """

    task: Task
    arrays: dict[str, Array]

    @classmethod
    def fit(cls, task: Task, train: Scenarios, calibration: Scenarios) -> Self:
        """Inside `reproducible`."""
        inputs = standardised(train["misrated"], train["statistics"])
        scale = train["log_factors"].std()
        network = networks.train_mlp(inputs, train["log_factors"] / scale)
        arrays = {"statistics": train["statistics"], "rate_scale": np.array(scale)}
        tests = cls(task, arrays | networks.stored(network, "rate"))
        for name, values in tests._scores(calibration["statistics"]).items():
            tests.arrays[name] = np.array(np.quantile(np.abs(values), FAMILIAR_SHARE))
        return tests

    def objection(self, statistics: Floats) -> str:
        """Why these scenarios, all from one population, can be given no history. Maybe empty."""
        scores = self._scores(statistics)
        strange, misrated = (abs(np.median(scores[name])) > self.arrays[name] for name in scores)
        if strange:
            squares = np.mean([self._departures(row) ** 2 for row in statistics], axis=0)
            worst = max(CAUSES, key=lambda kind: squares[self.task.kinds == kind].mean())
            return (
                "Its statistics lie outside what the simulations produce, most of all "
                f"{CAUSES[worst]}."
            )
        if misrated:
            factor = 10 ** (self.arrays["rate_scale"] * np.median(self._log_factors(statistics)[0]))
            return (
                "Its statistics lie outside what the simulations produce: for its recombination, "
                f"it has about {factor:.2g} times the mutations. Check the two rates in "
                "demography.task, and that no SNPs were left out."
            )
        return ""

    def _scores(self, statistics: Floats) -> dict[str, Floats]:
        """By the name of each one's limit."""
        means, spreads = self._log_factors(statistics)
        distances = np.array([np.linalg.norm(self._departures(row)) for row in statistics])
        return {"furthest": distances, "most_misrated": means / spreads}

    def _log_factors(self, statistics: Floats) -> tuple[Floats, Floats]:
        observed = standardised(statistics, self.arrays["statistics"])
        return networks.apply_mlp(self.arrays, "rate", observed)

    def _departures(self, statistics: Floats) -> Floats:
        """One scenario's statistics, as independent z-scores among the simulations most like it."""
        known = self.arrays["statistics"]
        offsets = (known - statistics) / known.std(axis=0).clip(min=1e-6)
        nearest = offsets[np.argsort((offsets**2).sum(axis=1))[:NEIGHBOURS]]
        variances, axes = np.linalg.eigh(np.cov(nearest.T))
        return -nearest.mean(axis=0) @ axes / np.sqrt(variances + VARIANCE_FLOOR) @ axes.T
