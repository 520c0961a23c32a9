"""The figures in the page's order. Each has a table, and a caption in workflow/report."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

NEURAL = ("rbm", "gan")


class Stage(NamedTuple):
    title: str
    needs: str


STAGES = {
    "genomes": Stage("Artificial genomes", "an entry in models"),
    "uses": Stage("Applications", "an entry in models, and a reference or cohort.phenotypes"),
    "risk": Stage("Risk scores", "cohort.phenotypes"),
    "l0_benchmark": Stage("The L0 simulation study", "l0_benchmark in include"),
    "demography": Stage("Demography", "demography in include"),
}


@dataclass(frozen=True)
class Entry:
    stage: str
    section: str
    title: str
    drawer: str
    """module:function, within this package."""
    needs: str = ""
    """What a run lacks when this figure has no table."""
    kinds: tuple[str, ...] = ()
    """The kinds of model that it applies to, if not all."""
    table: str = ""
    """Its table's name, if that is not its own."""
    rows: str = ""
    """A query that picks its rows."""


safety = partial(Entry, "genomes", "Safety", needs="validation people, the attacker's panel")
fidelity = partial(Entry, "genomes", "Fidelity")
overfitting = partial(Entry, "genomes", "Overfitting")
inside_rbm = partial(Entry, "genomes", "Inside the RBM", needs="an rbm model", kinds=("rbm",))
uses = partial(Entry, "uses", "Applications", needs="a reference with two or more populations")
risk = partial(Entry, "risk", "Risk scores", needs="more test people with the trait")
study = partial(Entry, "l0_benchmark", "The L0 simulation study")
demography = partial(Entry, "demography", "Demography", needs="data like the simulations")

FIGURES = {
    "tradeoff": safety(
        "Usefulness against the strongest attack",
        "privacy:tradeoff",
        table="release_decision",
        rows="auc >= 0",
    ),
    "attacks": safety("Every attack", "privacy:attacks"),
    "attack_groups": safety(
        "Attacks by group", "privacy:groups", table="attacks", rows="attack == 'combined' and auc >= 0"
    ),
    "phenotype_attacks": safety(
        "Attacks that also see phenotypes", "privacy:attacks", needs="cohort.phenotypes"
    ),
    "pca": fidelity("Population structure", "fidelity:pca"),
    "allele_frequencies": fidelity("Allele frequencies", "fidelity:allele_frequencies"),
    "ld_decay": fidelity("LD by distance", "linkage:decay", "common sites that share a chromosome"),
    "ld_matrix": fidelity("LD matrix", "linkage:matrix", "two or more common sites"),
    "pairwise_distances": fidelity("Pairwise distances", "fidelity:pairwise_distances"),
    "aats": overfitting("AATS and privacy loss", "overfitting:aats"),
    "aats_neighbours": overfitting("AATS to four neighbours", "overfitting:neighbours"),
    "training": overfitting(
        "AATS over epochs", "overfitting:training", "an rbm or gan model", NEURAL
    ),
    "rbm_starts": inside_rbm("Where chains start", "rbm:starts"),
    "rbm_hidden_space": inside_rbm("The hidden space", "rbm:hidden_space"),
    "rbm_hidden_units": inside_rbm(
        "Hidden units by population",
        "rbm:hidden_units",
        needs="an rbm model, and two or more populations in cohort.samples",
    ),
    "imputation": uses("Imputation", "uses:imputation", needs="a reference"),
    "selection": uses("Selection scans", "uses:selection"),
    "painting": uses("Chromosome painting", "uses:painting"),
    "painted_ancestry": uses("Ancestry shares and segments", "uses:ancestry", table="painting"),
    "artificial_gwas": uses("GWAS on artificial people", "uses:gwas", needs="cohort.phenotypes"),
    "artificial_scores": uses(
        "Scores trained on artificial people",
        "uses:scores",
        needs="cohort.phenotypes",
        table="metrics",
        rows="metric.str.endswith(': score_r2')",
    ),
    "association": risk("Manhattan and QQ plots", "risk:association"),
    "risk_accuracy": risk("Accuracy in test people", "risk:accuracy", table="accuracy"),
    "risk_calibration": risk("Calibration", "risk:calibration"),
    "l0_accuracy": study("Accuracy against sample size", "l0_study:accuracy", table="l0_results"),
    "l0_weights": study("Weights by sample size", "l0_study:weights", "the sparse setting"),
    "l0_zeros": study("The share of zero weights", "l0_study:zeros", table="l0_results"),
    "l0_recovery": study("Recovery of causal sites", "l0_study:recovery", table="l0_results"),
    "l0_norms": study("The shapes of the norms", "l0_study:norms"),
    "demography_history": demography("Size through time", "demography:history"),
    "demography_statistics": demography("Where the statistics part", "demography:statistics"),
    "demography_accuracy": demography(
        "Error and coverage", "demography:accuracy", table="accuracy_by_window"
    ),
    "named_histories": demography(
        "Recovery of named histories", "demography:named", needs="a lower demography.task.snps"
    ),
}


def figures_for(stages: Collection[str], kinds: Collection[str]) -> list[str]:
    return [
        name
        for name, entry in FIGURES.items()
        if entry.stage in stages and (not entry.kinds or set(entry.kinds) & set(kinds))
    ]
