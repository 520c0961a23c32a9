"""The guaranteed generator in this process, with noise that a test can fix."""

from dataclasses import replace
from functools import cache

import msprime
import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import end_to_end
from hapsmith.cohort.simulate import cohort_from_trees, demography
from hapsmith.guaranteed.fitting import Request, fit_guaranteed
from hapsmith.guaranteed.genomes import genetic_scores, make_chromosome
from hapsmith.guaranteed.panel import Panel
from hapsmith.guaranteed.people import ArtificialPeople
from hapsmith.privacy.donors import Donors
from hapsmith.privacy.guarantee import Guarantee
from hapsmith.privacy.mechanism import Curator

UNMIXED = ("NORTH", "SOUTH", "EAST")


def seeded_noise(seed=0):
    rng = np.random.default_rng(seed)
    return lambda sums, sd: sums + np.rint(rng.normal(0, sd, len(sums))).astype(np.int64)


@cache
def world(chromosomes=2, length=250_000, each=800):
    """Three populations. The first 100 people of each are public."""
    parts = []
    for number in range(1, chromosomes + 1):
        trees = msprime.sim_ancestry(
            dict.fromkeys(UNMIXED, each),
            demography=demography(),
            sequence_length=length,
            recombination_rate=1e-8,
            random_seed=number,
        )
        part = cohort_from_trees(msprime.sim_mutations(trees, 1e-8, random_seed=number))
        parts.append(replace(part, sites=part.sites.assign(chrom=str(number))))
    everyone = end_to_end(parts)
    labels = np.repeat(UNMIXED, each)
    everyone = replace(everyone, people=everyone.people.assign(population=labels))
    is_public = np.arange(len(labels)) % each < 100
    return everyone.take_people(~is_public), everyone.take_people(is_public)


def of_population(cohort, *names):
    return cohort.take_people(cohort.people["population"].isin(names).to_numpy())


def fitted(cohort, panel, traits=None, max_auc=0.6, curator=Curator, seed=0, **asked):
    names = [] if traits is None else list(traits)
    request = Request(**{"traits": names, "heritable": names} | asked)
    keeper = curator(Donors.of(cohort, traits), Guarantee(max_auc), seeded_noise(seed))
    return fit_guaranteed(keeper, Panel.of(panel), cohort.sites, request)


def generated(model, panel, people=None):
    """The genomes and their traits."""
    drawn, public = ArtificialPeople.draw(model, people, 0), Panel.of(panel).chromosomes
    made = {k: make_chromosome(model, k, public[k], drawn, int(k)) for k in model.chromosomes}
    genetic = sum(genetic_scores(model, key, own, public[key]) for key, own in made.items())
    traits = model.traits.draw(drawn.strata, genetic, np.random.default_rng(0))
    return end_to_end(list(made.values())), pd.DataFrame(traits)


def squared_error(ours, theirs):
    return float(((ours.frequencies() - theirs.frequencies()) ** 2).sum())
