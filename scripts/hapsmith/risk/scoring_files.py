"""PGS Catalog scoring files (format 2.0), and scoring another cohort with one."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from hapsmith.cohort.align import is_ambiguous, match_sites, on_other_strand
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.regions import chromosome_key
from hapsmith.cohort.text import numbers, read_columns
from hapsmith.core.arrays import Floats
from hapsmith.core.errors import InputError
from hapsmith.core.tables import as_text
from hapsmith.risk.dataset import genotypes_of
from hapsmith.risk.estimator import RiskScore

COLUMNS = {
    "chrom": ("chrname",),
    "pos": ("chrposition",),
    "alt": ("effectallele",),
    "ref": ("otherallele",),
    "weight": ("effectweight",),
    "frequency": ("allelefrequencyeffect",),
}
# Of the sites whose strand can be told; and of the whole score, by absolute weight.
LEAST_FOUND, LEAST_WEIGHT = 0.75, 0.5
MOST_MISSING = 0.5


def write_scoring_file(
    path: Path, model: RiskScore, sites: pd.DataFrame, trait: str, genome_build: str
) -> None:
    table = pd.DataFrame(
        {
            # An empty first column shifts the others for tools that split on white space.
            "rsID": sites["id"].map(as_text),
            "chr_name": sites["chrom"].map(chromosome_key),
            "chr_position": sites["pos"],
            "effect_allele": sites["alt"],
            "other_allele": sites["ref"],
            "effect_weight": model.coef_,
            "allelefrequency_effect": model.means_ / 2,
        }
    )
    if model.inclusion_ is not None:
        table["variant_description"] = [
            f"inclusion={probability:.3g}" for probability in model.inclusion_
        ]
    table = table[model.coef_ != 0]
    name = " ".join(trait.split())
    facts = {
        "format_version": "2.0",
        "pgs_id": "NR",
        "pgs_name": f"{name}_{model.method}",
        "trait_reported": name,
        "genome_build": genome_build,
        "variants_number": len(table),
        "weight_type": "log(OR)" if model.binary_ else "beta",
    }
    header = ["###PGS CATALOG SCORING FILE", *(f"#{key}={value}" for key, value in facts.items())]
    body = table.to_csv(sep="\t", index=False, float_format="%.8g")
    path.write_bytes(gzip.compress("\n".join([*header, body]).encode(), mtime=0))


def read_scoring_file(path: Path) -> pd.DataFrame:
    """chrom, pos, alt (the effect allele), ref, weight and frequency (NaN if not given)."""
    table = read_columns(path, COLUMNS, required=list(COLUMNS)[:5])
    if table is None:
        raise InputError(
            f"{path} is not a scoring file with positions. It needs the columns chr_name, "
            "chr_position, effect_allele, other_allele and effect_weight."
        )
    return table.assign(
        pos=numbers(table["pos"], path, "position", whole=True).astype(int),
        alt=table["alt"].str.upper(),
        ref=table["ref"].str.upper(),
        weight=numbers(table["weight"], path, "weight"),
        frequency=pd.to_numeric(table.get("frequency", np.nan), errors="coerce"),
    ).reset_index(drop=True)


@dataclass(frozen=True)
class Scored:
    scores: Floats
    """For each person. A site or call that is lacking adds its mean, where the file gives one."""
    counts: dict[str, int]
    """How the file's sites fared."""


def score_cohort(scoring_file: str | Path, cohort: Cohort) -> Scored:
    """Align by position and alleles. A/T and C/G sites are dropped, as their strand is unknown."""
    wanted = read_scoring_file(Path(scoring_file))
    other_strand, ambiguous = on_other_strand(wanted), is_ambiguous(wanted)
    called = cohort.is_called(MOST_MISSING)
    means = 2 * wanted["frequency"].to_numpy()
    fillers = 2 * cohort.frequencies()
    weights, found = wanted["weight"].to_numpy(), np.zeros(len(wanted), bool)
    effects, constant, counts = np.zeros(len(cohort.sites)), 0.0, {}
    for strand, sites in (("", wanted), ("strand flipped, ", other_strand)):
        ours, theirs, swapped = match_sites(sites, cohort.sites)
        clear = ~ambiguous[ours] & called[theirs]
        ours, theirs, swapped = ours[clear], theirs[clear], swapped[clear]
        np.add.at(effects, theirs, np.where(swapped, -1, 1) * weights[ours])
        constant += 2 * weights[ours[swapped]].sum()
        found[ours] = True
        given = np.where(swapped, 2 - means[ours], means[ours])
        fillers[theirs] = np.where(np.isnan(given), fillers[theirs], given)
        counts[f"{strand}alleles as given"] = int((~swapped).sum())
        counts[f"{strand}alleles swapped"] = int(swapped.sum())
    counts |= {"ambiguous": int(ambiguous.sum()), "not found": int((~found & ~ambiguous).sum())}
    size = np.abs(weights)
    if (
        found.sum() < LEAST_FOUND * (~ambiguous).sum()
        or size[found].sum() < LEAST_WEIGHT * size.sum()
    ):
        raise InputError(
            f"The cohort lacks much of {scoring_file}: it has {found.sum():,} of "
            f"{len(found):,} sites, "
            f"with {size[found].sum() / (size.sum() or 1):.0%} of the weight. "
            f"{counts['not found']:,} are not there and {counts['ambiguous']:,} are A/T or C/G. "
            "Are both on one genome build? If so, refit on shared sites that are not A/T or C/G."
        )
    constant += np.nansum((weights * means)[~found])
    used = np.flatnonzero(effects)
    genotypes = genotypes_of(cohort, used).filled_with(fillers[used])
    return Scored(genotypes.scores(effects[used]) + constant, counts)
