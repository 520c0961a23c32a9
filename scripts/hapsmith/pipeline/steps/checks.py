"""The step that compares a model's genomes with real people."""

from hapsmith.checks.audit import audit
from hapsmith.checks.comparison import Comparison
from hapsmith.cohort.cohort import Cohort
from hapsmith.core.seeds import Seeds
from hapsmith.pipeline.steps.cohort_files import StoredSets
from hapsmith.pipeline.steps.files import Tables


def check_genomes(artificial: Cohort, sets: StoredSets, seeds: Seeds) -> dict[str, Tables]:
    """One seed serves all models, so that each meets the same real people."""
    return {"tables": audit(Comparison.of(artificial, *sets, seed=seeds("checks")))}
