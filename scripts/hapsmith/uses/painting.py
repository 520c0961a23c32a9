"""Paint haplotypes with the reference's populations, by the copying model that imputes."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from hapsmith.cohort.cohort import Cohort
from hapsmith.core.arrays import Floats, evenly_spaced
from hapsmith.core.bits import BitMatrix
from hapsmith.core.findings import Findings
from hapsmith.uses.copying import impute
from hapsmith.uses.selection import reference_groups
from hapsmith.uses.setting import at_shared_sites, bootstrapped, some_people

MOST_PEOPLE, MOST_DONORS, MOST_SITES = 150, 1000, 5000
POINTS = 400
SMOOTHING_CM = 0.1


def donors_of(reference: Cohort) -> Cohort | None:
    """The labelled people at the common sites of the chromosome with the most, if any."""
    groups = reference_groups(reference.people)
    common = reference.sites[reference.alleles.is_common()]
    if groups[groups != ""].nunique() < 2 or not common["chrom"].duplicated().any():
        return None
    rows = common.index[common["chrom"] == common["chrom"].mode()[0]].to_numpy()
    donors = reference.take_sites(rows[evenly_spaced(len(rows), MOST_SITES)])
    donors = replace(donors, people=donors.people.assign(group=groups))
    return some_people(donors.take_people((groups != "").to_numpy()), MOST_DONORS)


def local_ancestry(donors: Cohort, targets: Cohort, points: Floats) -> Floats:
    """Points x groups x haplotypes: the probability of copying from that group there.

    Belonging to a group is imputed as if it were an untyped allele at each point. Groups are
    weighted equally, and short pieces, which are older than the groups, are smoothed away.
    """
    donors, targets = at_shared_sites(donors, targets)
    labels = donors.people["group"].to_numpy(str).repeat(2)
    members = np.unique(labels)[:, None] == labels
    places = np.append(donors.sites["cm"], points.repeat(len(members)))
    order = np.argsort(places, kind="stable")
    panel = BitMatrix.stack([donors.alleles, BitMatrix.pack(np.tile(members, (len(points), 1)))])
    asked = BitMatrix.stack(
        [targets.alleles, BitMatrix.zeros(panel.rows - len(donors.sites), targets.alleles.columns)]
    )
    typed = order < len(donors.sites)
    probabilities = impute(
        panel[order], asked[order], typed, np.zeros(len(order), int), places[order]
    )
    probabilities = (
        probabilities[~typed].reshape(len(points), len(members), -1) / members.sum(axis=1)[:, None]
    )
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return gaussian_filter1d(
        probabilities, min(SMOOTHING_CM / (points[1] - points[0]), len(points)), axis=0
    )


def paint(donors: Cohort, targets: Cohort) -> pd.DataFrame:
    """A row for each segment: haplotype, group, and start and end in cM."""
    first, last = donors.sites["cm"].iloc[[0, -1]]
    edges = np.linspace(first, max(last, first + 1e-6), POINTS + 1)
    probabilities = local_ancestry(
        donors, some_people(targets, MOST_PEOPLE), (edges[1:] + edges[:-1]) / 2
    )
    best = probabilities.argmax(axis=1).T
    haplotypes, starts = np.nonzero(np.diff(best, prepend=-1))
    ends = np.nonzero(np.diff(best, append=-1))[1] + 1
    groups = np.unique(donors.people["group"].to_numpy(str))[best[haplotypes, starts]]
    return pd.DataFrame(
        {"haplotype": haplotypes, "group": groups, "start": edges[starts], "end": edges[ends]}
    )


def compare_paintings(real: pd.DataFrame, artificial: pd.DataFrame) -> Findings:
    """`real` has the segments of the `train` and the `held out` people, told apart by `genomes`."""
    train, held_out = (real[real["genomes"] == name] for name in ("train", "held out"))
    groups = sorted({*real["group"], *artificial["group"]})
    expected = _by_haplotype(train, groups).mean().to_numpy()

    def measure(rows: pd.DataFrame) -> dict[str, float]:
        means = rows.to_numpy().mean(axis=0)
        return {
            "ancestry_share_error": np.abs(means - expected)[:-1].sum() / 2,
            "segment_length_ratio": expected[-1] / means[-1],
        }

    rows = _by_haplotype(artificial, groups)
    metrics = bootstrapped(measure, rows, measure(_by_haplotype(held_out, groups)), len(rows) // 2)
    both = pd.concat([train, artificial.assign(genomes="artificial")])
    return Findings(metrics, {"painting": both})


def _by_haplotype(segments: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """Each group's share, and then the number of segments."""
    lengths = segments.assign(length=segments["end"] - segments["start"])
    totals = lengths.pivot_table("length", "haplotype", "group", "sum", 0).reindex(
        columns=groups, fill_value=0
    )
    shares = totals.div(totals.sum(axis=1), axis=0).set_axis(range(len(groups)), axis=1)
    return shares.assign(segments=segments["haplotype"].value_counts())
