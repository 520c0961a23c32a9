import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hapsmith.cohort.cohort import unlabelled_people
from hapsmith.cohort.split import split_people
from hapsmith.core.errors import InputError

PEOPLE = unlabelled_people([f"p{i}" for i in range(300)])


@given(st.integers(0, 999))
def test_families_stay_together_and_shares_hold(seed):
    rng = np.random.default_rng(seed)
    people = PEOPLE.assign(family=rng.integers(200, size=300).astype(str))
    sets = split_people(people, 0.2, 0.3, seed)
    assert sets.groupby(people["family"]).nunique().max() == 1
    assert sets.value_counts()[["validation", "test"]].tolist() == pytest.approx([60, 90], abs=4)


@given(st.integers(0, 999), st.integers(0, 299), st.booleans())
def test_someone_who_leaves_moves_no_more_than_a_few(seed, leaver, fixed):
    people = PEOPLE.assign(population=(np.arange(300) % 26).astype(str))
    people.loc[:99, "family"] = (np.arange(100) // 2).astype(str)
    rest = people.drop(leaver).sample(frac=1, random_state=seed)
    test = rest["sample"][:40].tolist() if fixed else None
    before, after = (split_people(p, 0.2, 0.2, seed, test) for p in (people, rest))
    assert (before[after.index] != after).sum() <= 9


def test_a_family_is_as_likely_to_train_as_one_person():
    people = PEOPLE.assign(family=["big"] * 8 + [""] * 292)
    trains = [split_people(people, 0.2, 0.2, seed)[0] == "train" for seed in range(150)]
    assert np.mean(trains) == pytest.approx(0.6, abs=0.1)


def test_each_population_gives_its_share():
    people = PEOPLE.assign(population=["big"] * 280 + ["small"] * 20)
    sets = split_people(people, 0.2, 0.2, 0)
    assert sets[280:].value_counts().to_dict() == {"train": 12, "validation": 4, "test": 4}


def test_a_fixed_test_set_takes_its_relatives_along():
    people = PEOPLE.assign(family=["f", "f"] + [""] * 298)
    sets = split_people(people, 0, 0.2, 0, ["p0", "p9"])
    assert people["sample"][sets != "train"].tolist() == ["p0", "p1", "p9"]
    with pytest.raises(InputError, match="not in the cohort, such as 'q'"):
        split_people(people, 0, 0.2, 0, ["p0", "q"])


def test_one_family_cannot_be_split():
    with pytest.raises(InputError, match="family column"):
        split_people(PEOPLE.assign(family="all"), 0.2, 0.2, 0)
