"""Measure what a finished run on chr15_10k released, and time all the attacks on it.

HAPSMITH_REFERENCE=... python benchmarks/release.py results/<name>
"""

import sys
import time
from pathlib import Path

from generators import array_share, array_sites, fidelity
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import SETS
from hapsmith.core.tables import read_table
from hapsmith.generators.forest.model import Forest
from hapsmith.privacy.roles import Roles
from hapsmith.privacy.usefulness import taught_by_donors
from hapsmith.release.audit import audit_privacy

if __name__ == "__main__":
    results = Path(sys.argv[1])
    train, validation, test = (Cohort.load(results / "cohort" / name) for name in SETS)
    decisions = read_table(results / "release_decision.tsv")
    model = decisions.loc[decisions["released"], "model"].item()
    genomes = Cohort.load(results / "candidates" / model)

    measures = array_share(genomes, train, test, array_sites(test))
    measures |= fidelity(genomes, train, test)

    started = time.perf_counter()
    taught = taught_by_donors(Forest.load(results / "models/forest-open"), validation.alleles)
    audit_privacy(genomes, Roles(train, validation, test), taught, seed=0)
    measures["attacks_s"] = time.perf_counter() - started
    print(model, *(f"{name}\t{value:.3f}" for name, value in measures.items()), sep="\n")
