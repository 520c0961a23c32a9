"""The step that reads what later jobs will need, so that a mistake shows before any training."""

from pathlib import Path

from hapsmith.cohort.beagle import Beagle
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.sheets import in_populations, read_people_list
from hapsmith.generators.cohorts import refuse_unless_binary
from hapsmith.pipeline.steps.cohort_files import PhenotypeFile, SiteList, SnpList
from hapsmith.pipeline.steps.files import Outputs, Table
from hapsmith.risk.analysis import refuse_unusable
from hapsmith.uses.imputation import listed_sites


def check_inputs(
    train: Cohort,
    split: Table,
    populations: list[str],
    traits: list[str],
    covariates: list[str],
    learned: list[str],
    lists: list[Path],
    beagle: Beagle | None,
    phenotypes: PhenotypeFile | None = None,
    array_sites: SiteList | None = None,
    public_sites: SnpList | None = None,
) -> Outputs:
    """To have been read is all the check that `public_sites` needs."""
    samples = train.people["sample"].tolist()
    in_populations(train.people, populations)
    if phenotypes:
        phenotypes.refuse_strangers(split["sample"].tolist())
        fitted = split.loc[split["set"] != "test", "sample"].tolist()
        refuse_unusable(phenotypes, fitted, traits, covariates)
        for name in learned:
            refuse_unless_binary(name, phenotypes.trait(name, samples))
    if array_sites is not None:
        listed_sites(train.sites, array_sites)
    for path in lists:
        read_people_list(path, set(samples))
    if beagle:
        beagle.command()
    return {"checked": ""}
