"""The step that looks inside an RBM, or inside the first link of a chain of them."""

from typing import Annotated, Any

from hapsmith.checks.comparison import Comparison
from hapsmith.checks.rbm import check_chain_starts, check_hidden_units
from hapsmith.cohort.cohort import Cohort
from hapsmith.core.seeds import Seeds
from hapsmith.generators import load_model
from hapsmith.generators.base import Generator
from hapsmith.generators.chain import Chain
from hapsmith.generators.rbm.model import Rbm
from hapsmith.pipeline.steps.cohort_files import StoredSets
from hapsmith.pipeline.steps.files import Outputs


def inspect_rbm(
    generator: Annotated[Generator[Any], load_model],
    artificial: Cohort,
    sets: StoredSets,
    seeds: Seeds,
) -> Outputs:
    model, sites = generator.link(0) if isinstance(generator, Chain) else (generator, slice(None))
    if not isinstance(model, Rbm):
        return {"tables": {}}
    genomes, train, validation, test = (c.take_sites(sites) for c in (artificial, *sets))
    comparison = Comparison.of(genomes, train, validation, test, seeds("checks"))
    starts = check_chain_starts(model, comparison)
    return {
        "tables": starts.tables | check_hidden_units(model, train, comparison.rng("hidden")).tables
    }
