"""The figures in the page's order. Each has a table, and a caption in workflow/report."""

from collections.abc import Collection
from dataclasses import dataclass

NEURAL = ("rbm", "gan")


@dataclass(frozen=True)
class Entry:
    title: str
    section: str
    drawer: str
    """module:function, within this package."""
    needs: str = ""
    """What a run lacks when this figure has no table."""
    kinds: tuple[str, ...] = ()
    """The kinds of model that it applies to, if not all."""


ATTACKER = "validation people, who are the attacker's panel"
FIGURES = {
    "tradeoff": Entry(
        "Usefulness against the strongest attack", "Safety", "privacy:tradeoff", ATTACKER
    ),
    "attacks": Entry("Every attack", "Safety", "privacy:attacks", ATTACKER),
    "attack_groups": Entry("Attacks by group", "Safety", "privacy:groups", ATTACKER),
    "pca": Entry("Population structure", "Fidelity", "fidelity:pca"),
    "allele_frequencies": Entry("Allele frequencies", "Fidelity", "fidelity:allele_frequencies"),
    "ld_decay": Entry(
        "LD by distance", "Fidelity", "linkage:decay", "common sites that share a chromosome"
    ),
    "ld_matrix": Entry("LD matrix", "Fidelity", "linkage:matrix", "two or more common sites"),
    "pairwise_distances": Entry("Pairwise distances", "Fidelity", "fidelity:pairwise_distances"),
    "aats": Entry("AATS and privacy loss", "Overfitting", "overfitting:aats"),
    "aats_neighbours": Entry("AATS to four neighbours", "Overfitting", "overfitting:neighbours"),
    "training": Entry(
        "AATS over epochs", "Overfitting", "overfitting:training", "an rbm or gan model", NEURAL
    ),
    "rbm_starts": Entry(
        "Where chains start", "Inside the RBM", "rbm:starts", "an rbm model", ("rbm",)
    ),
    "rbm_hidden_space": Entry(
        "The hidden space", "Inside the RBM", "rbm:hidden_space", "an rbm model", ("rbm",)
    ),
    "rbm_hidden_units": Entry(
        "Hidden units by population",
        "Inside the RBM",
        "rbm:hidden_units",
        "an rbm model, and two or more populations in cohort.samples",
        ("rbm",),
    ),
}


def figures_for(kinds: Collection[str]) -> list[str]:
    return [
        name for name, entry in FIGURES.items() if not entry.kinds or set(entry.kinds) & set(kinds)
    ]
