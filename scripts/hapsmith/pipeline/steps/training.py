"""Steps that fit generators, whole or in parts."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from hapsmith.cohort.cohort import Cohort
from hapsmith.core.seeds import Seeds
from hapsmith.generators.base import Generator
from hapsmith.generators.choice import plan_training
from hapsmith.generators.chunked import Chunked, Part
from hapsmith.generators.kind import ModelSpec
from hapsmith.pipeline.steps.cohort_files import PhenotypeFile
from hapsmith.pipeline.steps.files import Tables

CHECKPOINT = "model.checkpoint"


class Fitted(NamedTuple):
    generator: Generator[Any]
    tables: Tables


def fit_model(
    spec: ModelSpec,
    train: Cohort,
    validation: Cohort,
    seeds: Seeds,
    parts: list[Path] | None = None,
    phenotypes: PhenotypeFile | None = None,
    progress: Path | None = None,
) -> Fitted:
    """Or join the `parts` that other jobs have fitted."""
    noise = seeds.noise(train.alleles.words, spec.name, spec.options)
    generator, options, data = plan_training(
        spec.kind, spec.options, train, validation, phenotypes, noise("trait")
    )
    done = [Part.load(path) for share in parts or [] for path in sorted(share.glob("[!.]*"))]
    model: Generator[Any]
    if done and issubclass(generator, Chunked):
        model = generator.join(options, done[0], done[1:])
    else:
        model = generator.fit(data, options, noise("fit"), progress and progress / CHECKPOINT)
    withheld = pd.DataFrame({"reason": [model.reason_to_withhold]}).dropna()
    return Fitted(model, {"training": pd.DataFrame(model.history), "withheld": withheld})


def fit_model_part(
    spec: ModelSpec,
    train: Cohort,
    validation: Cohort,
    seeds: Seeds,
    parts: Path,
    progress: Path,
    outline: Path | None = None,
    share: str = "",
) -> None:
    """The outline, or with it a `share` of the chunks, such as `2-of-5`.

    A model of one chunk leaves the folder empty, and `fit_model` fits it whole.
    """
    seed = seeds.noise(train.alleles.words, spec.name, spec.options)("fit")
    generator, options, data = plan_training(spec.kind, spec.options, train, validation, None, seed)
    parts.mkdir(parents=True, exist_ok=True)
    if not issubclass(generator, Chunked) or generator.count_chunks(data, options) == 1:
        return
    if not outline:
        generator.outline(data, options, seed).save(parts / "part")
        return
    place, jobs = map(int, share.split("-of-"))
    for chunk, part in generator.fit_share(
        data, options, seed, Part.load(outline / "part"), (place - 1, jobs), progress / CHECKPOINT
    ):
        part.save(parts / f"{chunk:06d}")
