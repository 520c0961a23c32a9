import numpy as np
import pandas as pd
import pytest

from hapsmith.privacy.publishable import public_labels, publishable
from making import cohort_of


def test_no_model_releases_a_site_with_few_carriers_unless_it_is_public():
    # ALT copies among 100 donors, in homozygotes: 1, 9, 10 and 50 people carry the rarer allele.
    alleles = np.arange(200) < np.array([2, 18, 20, 100, 182, 200])[:, None]
    donors, rng = cohort_of(alleles), np.random.default_rng(0)
    assert publishable(donors, donors, rng, has_site_list=True).sites["pos"].tolist() == [
        3000,
        4000,
    ]
    public = donors.sites[:2].assign(alt=["G", "T"])
    assert publishable(donors, donors, rng, public_sites=public).sites["pos"].tolist() == [
        1000,
        4000,
    ]


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"A X": 100, "B X": 40, "C Y": 30}, ["A", "B", "C"]),
        ({"A X": 100, "B X": 40, "C X": 2}, ["A", "X", "X"]),
        ({"A X": 100, "B Y": 20, "C Y": 20}, ["A", "Y", "Y"]),
        ({"A X": 100, "B Y": 40, "C Z": 2}, ["A", "", ""]),
    ],
)
def test_no_label_or_lack_of_one_marks_a_small_group(sizes, expected):
    groups = pd.DataFrame(map(str.split, sizes), columns=["population", "super_population"])
    donors = groups.loc[groups.index.repeat(list(sizes.values()))].reset_index(drop=True)
    assert public_labels(groups, donors).tolist() == expected
