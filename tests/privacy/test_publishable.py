import numpy as np

from hapsmith.privacy.publishable import publishable
from making import cohort_of


def test_no_model_releases_a_site_with_few_carriers_unless_it_is_public():
    # ALT copies among 100 donors, in homozygotes: 1, 9, 10 and 50 people carry the rarer allele.
    alleles = np.arange(200) < np.array([2, 18, 20, 100, 182, 200])[:, None]
    donors, rng = cohort_of(alleles), np.random.default_rng(0)
    own_list = donors.take_sites(slice(5))
    assert publishable(own_list, donors, set(), rng).sites["pos"].tolist() == [3000, 4000]
    assert publishable(donors, donors, {("7", 1000)}, rng).sites["pos"].tolist() == [1000, 4000]
