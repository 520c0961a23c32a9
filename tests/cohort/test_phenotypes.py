import numpy as np
import pytest

from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.core.errors import InputError

SAMPLES = ["007", "NA", "c", "absent"]


def read(tmp_path, text):
    (tmp_path / "traits.txt").write_bytes(text.encode())
    return Phenotypes.read(tmp_path / "traits.txt")


@pytest.mark.parametrize(
    "text",
    [
        "sample\tbody mass\till\tsite\nc\tNA\t0\tx\n007\t70.5\t1\tx\nNA\t61\t0\ty\n",
        "\ufeffSample traits 2026;;;\r\n\r\nID;Body Mass;ILL;Site\r\n007;70,5;Case;X\r\n;;;\r\nNA;61;control;y\r\nC;;CONTROL;x\r\n",  # noqa: E501
        '#FID IID "body mass" ill site\nf 007 70.5 2 x\nf NA 61 1 y\nf c -9 1 x\n',
        'A sample table\nsample,body mass,ill,site,\n007,"70,5",yes,x\nNA,61,no,y\nc,#N/A,no,x\n',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    table = read(tmp_path, text)
    np.testing.assert_equal(table.trait("body mass", SAMPLES), [70.5, 61, np.nan, np.nan])
    np.testing.assert_equal(table.trait("ill", SAMPLES), [1, 0, 0, np.nan])
    np.testing.assert_equal(table.covariates(["site"], SAMPLES)[:, 0], [0, 1, 0, np.nan])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample\tx\n007\t1.5\nNA\t2.5\nc\t1.7O\n", "line 4: the x value '1.7o'"),
        ("sample\tx\n007\t1,750\nNA\t2,500\n", "line 2.*decimal point"),
        ("sample;x\n007;1.750\nNA;980,5\n", "line 2.*1.750"),
        ("sample\tx\n007\t0\nNA\t1\nc\t2\n", "count or PLINK's"),
        ("sample\tx\n007\t-9\nNA\t-12\nc\t4\n", "line 2.*-9"),
        ("sample\tx\n007\t1\n007\t2\n", "line 3 repeats"),
        ("sample\tx\tx\n007\t1\t2\n", "two columns called x"),
        ("sample\txx\n007\t1\n", "Did you mean 'xx'"),
        ("sample\tx\n7\t1\n", "leading zeros"),
        ("sample\tx\n8\t1\n", "No sample.*'007'"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, message):
    def use():
        table = read(tmp_path, text)
        table.refuse_strangers(SAMPLES)
        table.trait("x", SAMPLES)

    with pytest.raises(InputError, match=message):
        use()


def test_only_usable_columns_become_traits_by_default(tmp_path):
    rows = (
        f"p{i},{i / 3},{'YN'[i % 2]},1,01.02.19{50 + i},{i == 0},{i % 2 + 1},"
        + ["none", "statin"][i % 2]
        for i in range(12)
    )
    table = read(tmp_path, "\n".join(["ID,mass,ill,visit,born,rare,Sex,drug", *rows]))
    assert table.traits([]) == ["mass", "ill"]
    assert table.covariates(["drug"], ["p0", "p1"]).tolist() == [[0], [1]]
    assert np.isnan(table.trait("mass", ["stranger"])).all()
