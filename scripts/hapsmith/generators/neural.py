"""What the GAN and the RBM share: their common options, and the lengths that they take."""

from dataclasses import dataclass
from typing import TypeVar

from hapsmith.generators.base import Generator, TrainingData

CHUNK_SITES, MOST_WITH_TRAIT = 10_000, 50_000
# A chunk takes about seven minutes on one core, so this many sites take a day.
MOST_SITES = 2_000_000


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    updates: int | None
    batch_size: int
    learning_rate: float
    checkpoints: int = 20
    chunk_sites: int | None = None
    device: str = "auto"
    trait: str | None = None
    """The name of a binary trait that the training data has as its last site."""


Options = TypeVar("Options", bound=TrainingOptions)


class Neural(Generator[Options]):
    uses_validation = True

    @classmethod
    def count_chunks(cls, data: TrainingData, options: Options) -> int:
        """A trait depends on all sites at once, so a model that learns one is not cut."""
        return 1 if options.trait else -(-data.alleles.rows // (options.chunk_sites or CHUNK_SITES))

    @classmethod
    def obstacle(cls, data: TrainingData, options: Options) -> str | None:
        most = MOST_WITH_TRAIT if options.trait else MOST_SITES
        if (sites := len(data.centimorgans)) <= most:
            return None
        cause = "cannot learn a trait from" if options.trait else "would take days on"
        return (
            f"the {cls.kind.upper()} {cause} {sites:,} sites; bring them down to {most:,} with "
            "cohort.region or cohort.sites"
        )
