"""Does an attacker who knows every other donor stay under the bound, and pass it at half the noise?

    python verification/guarantee_bound.py 100

Each run measures a cohort with the product's own noise. Each target is in it with probability 1/2.
The attacker sees every noisy answer, which is more than a release shows, and knows every other
donor. Its score is the log of the likelihood ratio, which no test can beat (Neyman and Pearson).
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.core.bits import BitMatrix
from hapsmith.guaranteed.fitting import Request, fit_guaranteed
from hapsmith.guaranteed.panel import Panel
from hapsmith.privacy.donors import Donors
from hapsmith.privacy.guarantee import Guarantee
from hapsmith.privacy.mechanism import Curator, discrete_gaussian

BOUND, KNOWN, TARGETS = Guarantee(0.6), 1000, 60


class Watched(Curator):
    """Adds up each target's evidence, answer by answer."""

    def __init__(self, everyone, members, noise_scale):
        self.everyone, self.members, self.noise_scale = everyone, members, noise_scale
        self.evidence = np.zeros(TARGETS)
        inside = np.append(np.flatnonzero(members), TARGETS + np.arange(KNOWN))
        super().__init__(self.only(inside), BOUND, self.leak)

    def only(self, people):
        return replace(self.everyone, people=people, families=people)

    def _exact_sums(self, *query):
        alone = (Curator(self.only(np.array([target])), BOUND) for target in range(TARGETS))
        self.own = np.array([curator._exact_sums(*query) for curator in alone], float)
        return super()._exact_sums(*query)

    def leak(self, sums, sd):
        sd *= self.noise_scale
        noisy = discrete_gaussian(sums, sd)
        # What is left of the answer once everyone but the target is taken off.
        left = (noisy - sums) + self.own * self.members[:, None]
        self.evidence += ((left - self.own / 2) * self.own).sum(axis=1) / sd**2
        return noisy

    def select(self, purpose, keys_of, query, norm, share):
        """This cohort has no label, and no variant that the panel lacks."""
        self._pay(purpose, share)
        return pd.Series(dtype=float)


def study(kind):
    """The targets come first. Extreme ones have random alleles and outlying traits."""
    rng = np.random.default_rng(1)
    people = simulate_cohort(Simulation(people=TARGETS + KNOWN + 200, length=150_000), seed=1)
    order = rng.permutation(len(people.people))
    panel, cohort = people.take_people(order[:200]), people.take_people(order[200:])
    alleles, mass = cohort.alleles.unpack(), rng.lognormal(size=TARGETS + KNOWN)
    if kind == "extreme":
        alleles[:, : 2 * TARGETS] = rng.integers(2, size=(len(alleles), TARGETS)).repeat(2, axis=1)
        mass[:TARGETS] *= 100
    unlabelled = cohort.people.assign(population="")
    cohort = replace(cohort, people=unlabelled, alleles=BitMatrix.pack(alleles))
    return Donors.of(cohort, pd.DataFrame({"mass": mass})), Panel.of(panel)


def attack(kind, noise_scale, runs):
    """The AUC, and its standard error by the jackknife over runs."""
    (everyone, panel), rng, inside, outside = study(kind), np.random.default_rng(2), [], []
    for _ in range(runs):
        members = rng.permutation(TARGETS) % 2 == 0
        curator = Watched(everyone, members, noise_scale)
        fit_guaranteed(curator, panel, everyone.cohort.sites, Request(["mass"], ["mass"]))
        inside.append(curator.evidence[members])
        outside.append(curator.evidence[~members])
    wins = np.array([[np.mean(ours[:, None] > theirs) for theirs in outside] for ours in inside])
    # Within one run, each target's score is made with knowledge of whether the other is a donor.
    np.fill_diagonal(wins, np.nan)
    without = [np.nanmean(np.delete(np.delete(wins, run, 0), run, 1)) for run in range(runs)]
    return np.nanmean(wins), np.std(without) * np.sqrt(runs - 1)


if __name__ == "__main__":
    failed = False
    for kind, noise_scale in (("ordinary", 1), ("extreme", 1), ("ordinary", 0.5), ("extreme", 0.5)):
        with threadpool_limits(1, user_api="blas"):
            auc, error = attack(kind, noise_scale, int(sys.argv[1]))
        print(f"{kind} targets, noise x {noise_scale}: AUC {auc:.3f} ± {error:.3f}", flush=True)
        is_over = auc - 2.5 * error > BOUND.max_auc
        failed |= is_over != (noise_scale < 1)
    sys.exit(int(failed))
