import pandas as pd
import pytest

from hapsmith.release.candidate import public_labels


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
