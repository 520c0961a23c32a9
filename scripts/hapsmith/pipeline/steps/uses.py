"""The step that imputes, scans for selection and paints."""

from dataclasses import replace

from hapsmith.cohort.beagle import Beagle
from hapsmith.cohort.cohort import Cohort
from hapsmith.core.findings import as_tables
from hapsmith.pipeline.steps.cohort_files import SiteList
from hapsmith.pipeline.steps.files import Gathered, Outputs
from hapsmith.uses.applications import Applications
from hapsmith.uses.imputation import built_in


def use_genomes(
    reference: Cohort,
    train: Cohort,
    test: Cohort,
    beagle: Beagle | None,
    outgroups: list[str] | None,
    threads: int,
    memory_mb: int,
    array_sites: SiteList | None = None,
    artificial: Cohort | None = None,
    real: Gathered | None = None,
) -> Outputs:
    """With the real people, or with a model's genomes, to compare with the `real` tables."""
    imputer = replace(beagle, threads=threads, memory_mb=memory_mb).impute if beagle else built_in
    applications = Applications(reference, train, test, imputer, array_sites, outgroups)
    if artificial is None:
        return {"tables": applications.on_real_people()}
    return {"tables": as_tables(applications.compare(artificial, real or {}))}
