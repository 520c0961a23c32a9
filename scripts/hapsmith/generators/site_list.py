"""Which sites to generate, without the list telling who was in the cohort."""

import math

import numpy as np

from hapsmith.core.arrays import Floats, Integers
from hapsmith.core.bits import BitMatrix, chunks


def draw_site_list(alleles: BitMatrix, floor: int, rng: np.random.Generator) -> Integers:
    """No site rarer than `floor`; above it, a probability that rises evenly to 1 at twice that.

    Under a sharp floor, a listed site near it shows that its carriers were in the cohort. A site's
    random threshold is a function of who carries it, so linked sites are kept or dropped together.
    Otherwise the share of them that is listed would show their count.
    """
    if not floor:
        return np.arange(alleles.rows)
    minor, draws = alleles.minor_counts(), rng.standard_normal(alleles.columns, np.float32)
    draws -= draws.mean()
    runs = chunks(alleles.rows, alleles.columns)
    sums = np.concatenate([alleles[rows].unpack() @ draws for rows in runs])
    sums *= np.where(alleles.row_sums() == minor, 1, -1)
    uniforms = (1 + np.vectorize(math.erf)(sums / np.sqrt(2 * minor + 2))) / 2
    return np.flatnonzero(minor >= floor * (1 + uniforms))


def listing_probability(counts: Floats, floor: int) -> Floats:
    """That `draw_site_list` lists a site with so many copies of its minor allele."""
    return (counts / floor - 1).clip(0, 1) if floor else np.ones_like(counts)
