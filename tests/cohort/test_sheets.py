import pandas as pd
import pytest

from hapsmith.cohort.genetic_map import genetic_positions
from hapsmith.cohort.sheets import read_people_list, read_sheet, read_site_list, read_snp_list
from hapsmith.core.errors import InputError


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return tmp_path / "file"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "sample\tpopulation\n0007\tNA\nb\tNA\n",
        "\ufeffSample ID,Population\r\n0007,NA\r\n,\r\nb,NA\r\n,\r\n",
        'My cohort;\n;\n"SAMPLE";"POP"\n"0007";"NA"\n b ; na \n',
        'sample\n\nPopulation,notes,sample\nNA,"one, two",0007\nNA,,b\n',
        'notes,sample,pop\n"two\nlines",0007,NA\n5ft 1",b,NA\n',
        "#FID  IID  pop\n0  0007  NA\n0\tb NA\n",
        "sample\tpop\t\t\n0007\tNA\nb\tNA\nb\tNA\n",
    ],
)
def test_sheets_as_people_save_them(saved, text):
    sheet = read_sheet(saved(text))
    assert sheet[["sample", "population"]].to_numpy().tolist() == [["0007", "NA"], ["b", "NA"]]
    assert sheet["family"].nunique() == 2


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("a\tFIN\n", "utf-8", "no header with a `sample` column"),
        ("sample,pop\na,FIN\na,GBR\n", "utf-8", "line 3 repeats a sample"),
        ("sample,pop\n,FIN\n", "utf-8", "line 2 has no sample name"),
        ("sample,pop\na,Finns, east\n", "utf-8", "line 2: 3 cells under 2 headings"),
        ('sample,pop\na,"FIN\nb,GBR\n', "utf-8", "quotation mark"),
        ("sample,pop\na,FIN\n", "utf-16", "not UTF-8"),
    ],
)
def test_ambiguous_sheets_are_refused(saved, text, encoding, message):
    with pytest.raises(InputError, match=message):
        read_sheet(saved(text, encoding))


def test_snp_lists_need_alleles_and_bed_is_refused(saved, tmp_path):
    snps = read_snp_list(saved("##x\n" * 60 + "#CHROM\tPOS\tID\tREF\tALT\n7\t10\t.\ta\tG,T\n"))
    assert snps.to_numpy().tolist() == [["7", 10, "A", "G"], ["7", 10, "A", "T"]]
    with pytest.raises(InputError, match="ref and alt"):
        read_snp_list(saved("7\t10\n"))
    with pytest.raises(InputError, match="counts from 0"):
        read_site_list(saved("7\t9\t10\n").rename(tmp_path / "sites.bed"))


def test_a_super_population_alone_serves_as_the_population(saved):
    assert read_sheet(saved("sample,super_pop\na,EUR\n"))["population"].tolist() == ["EUR"]


def test_parents_join_families(saved):
    rows = [
        "f1 kid dad mum",
        "f2 dad 0 0",
        "f3 mum 0 0",
        "f3 aunt 0 0",
        "f4 half x 0",
        "f5 sib x 0",
        "NA solo 0 0",
        "NA other 0 0",
    ]
    sheet = read_sheet(saved("\n".join(["FamilyID SampleID FatherID MotherID", *rows])))
    assert sheet["family"].factorize()[0].tolist() == [0, 0, 0, 0, 1, 1, 2, 3]


@pytest.mark.parametrize(
    "text", ["a\n007\n", "IID\r\na\r\n\r\n007", "f1 a\nf2 007\n", "pop,sample\nx,a\nx,007"]
)
def test_lists_of_people(saved, text):
    assert read_people_list(saved(text), {"a", "007"}) == ["a", "007"]


@pytest.mark.parametrize(
    "text", ["7\t10\nX\t20", "chr7:10\nchrX:20\n", "Array\nPOS;Chr\n10;7\n\n20;x\n"]
)
def test_lists_of_sites(saved, text):
    assert read_site_list(saved(text)) == {("7", 10), ("X", 20)}


@pytest.mark.parametrize(
    "text",
    [
        "pos chr cM\n100 7 1\n300 7 2\n1 8 0\n",
        "Chromosome\tPosition(bp)\tRate(cM/Mb)\tMap(cM)\nchr7\t100\t9\t1\nchr7\t300\t9\t2\n",
        "7 . 1 100\n7 . 2 300\n",
    ],
)
def test_maps_are_interpolated_and_extended(saved, text):
    sites = pd.DataFrame({"chrom": "chr7", "pos": [200, 1_000_300]})
    assert genetic_positions(sites, saved(text)) == pytest.approx([1.5, 3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("7 . 0 100\n7 . 0 300\n", "no distances"),
        ("8 . 1 100\n8 . 2 300\n", "no point on chromosome 7"),
        ("7 . 2 100\n7 . 1 300\n", "line 2: cM falls"),
        ("pos;chr;cM\n100;7;1,500\n", "line 2: the genetic position '1,500'"),
    ],
)
def test_bad_maps_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        genetic_positions(pd.DataFrame({"chrom": "7", "pos": [200]}), saved(text))
