"""How many undeclared relatives a region could hide, where kinship cannot be estimated."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import family_codes
from hapsmith.core.arrays import evenly_spaced
from hapsmith.privacy.roles import join_people

# Close relatives seldom recombine, or are phased differently, within this length.
WINDOW_CM = 1.0
# Common and rarer ones: few enough that a genotyping error seldom parts two copies.
SITES = 64, 960
# With few haplotypes to go by, it is as if everyone had a sibling.
PRIOR_DOUBLETONS, PRIOR_SINGLETONS = 10, 20


def allowance_for(sets: Sequence[Cohort], kinship_threshold: float) -> float:
    """How many times as large the leak may be as an attack finds it. The donors come first.

    A donor's relatives add to her leak. If they lie on both sides of the split they add as much
    to a test person's score, and no attack sees it. The threshold is NaN if none were looked for.
    """
    if not np.isnan(kinship_threshold):
        return 1.0
    everyone = reduce(join_people, sets)
    return 1 + hidden_relatedness(everyone) * len(sets[0].people) / len(everyone.people)


def hidden_relatedness(cohort: Cohort) -> float:
    """A generous estimate of how many copies of a haplotype lie in relatives of other families.

    It is the ratio of haplotypes seen in two families to those seen in one. Among people with
    distinct haplotypes, sibling pairs give 0.5 (truly 0.5), trios 1 (0.67) and sibships of four
    1.5 (1.5). Distant kinship adds up to 0.5, which is the ratio under Ewens's sampling formula.
    """
    sites = cohort.sites.assign(common=cohort.alleles.is_common())
    offsets = sites["cm"] - sites.groupby("chrom")["cm"].transform("min")
    families = family_codes(cohort.people).to_numpy().repeat(2)
    spectrum = np.array([0, PRIOR_SINGLETONS, PRIOR_DOUBLETONS])
    for _, window in sites.groupby([sites["chrom"], offsets // WINDOW_CM]):
        parts = window.index[window["common"]], window.index[~window["common"]]
        chosen = [part[evenly_spaced(len(part), n)] for part, n in zip(parts, SITES, strict=True)]
        rows = cohort.alleles[np.concatenate(chosen)].transpose().words
        haplotypes = np.unique(rows, axis=0, return_inverse=True)[1]
        seen = np.unique(np.column_stack([haplotypes, families]), axis=0)[:, 0]
        spectrum += np.bincount(np.bincount(seen), minlength=3)[:3]
    return float(spectrum[2] / spectrum[1])
