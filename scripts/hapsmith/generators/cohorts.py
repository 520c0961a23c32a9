"""The bridge from cohorts to the plain arrays that generators take."""

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import family_codes
from hapsmith.generators.base import TrainingData


def training_data(train: Cohort, validation: Cohort) -> TrainingData:
    return TrainingData(
        alleles=train.phased_alleles(),
        validation=validation.phased_alleles(),
        chromosomes=train.chromosome_codes(),
        centimorgans=train.sites["cm"].to_numpy(),
        families=family_codes(train.people).to_numpy(),
    )
