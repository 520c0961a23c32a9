"""The step that simulates the demo's cohort, and writes it as a user would have it."""

from pathlib import Path

import numpy as np

from hapsmith.cohort.sheets import write_sheet
from hapsmith.cohort.simulate import Simulation, simulate_demo
from hapsmith.cohort.vcf import write_vcf
from hapsmith.core.genotypes import Genotypes
from hapsmith.core.seeds import Seeds
from hapsmith.pipeline.steps.files import Outputs
from hapsmith.risk.simulate import demo_phenotypes


def simulate_cohort(
    simulation: Simulation,
    seeds: Seeds,
    genotypes: Path,
    samples: Path,
    reference_genotypes: Path,
    reference_samples: Path,
) -> Outputs:
    cohort, reference = simulate_demo(simulation, seeds("simulate"))
    write_vcf(cohort, genotypes)
    write_sheet(cohort.people, samples)
    write_vcf(reference, reference_genotypes)
    write_sheet(reference.people, reference_samples)
    rng = np.random.default_rng(seeds("traits"))
    traits = demo_phenotypes(Genotypes.pack(cohort.genotypes()), rng)
    return {"phenotypes": cohort.people[["sample"]].join(traits)}
