"""The reference folder's files, as users bring them."""

import numpy as np
import pandas as pd
import pytest

from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.cohort.read import read_cohort
from hapsmith.core.errors import InputError


@pytest.fixture
def read(reference):
    def read_files(
        genotypes="clean.vcf", samples="clean.samples.tsv", genetic_map="clean.map.tsv", legend=None
    ):
        files = {
            "genotypes": genotypes,
            "samples": samples,
            "genetic_map": genetic_map,
            "legend": legend,
        }
        paths = {key: reference / "inputs" / name for key, name in files.items() if name}
        cohort, summary = read_cohort(
            **paths, region=None if "_x" in genotypes else "7:10000-39000"
        )
        cohort.complete().phased_alleles()
        return cohort, dict(summary.to_numpy())

    return read_files


@pytest.mark.parametrize(
    "files",
    [
        *(
            {"genotypes": name}
            for name in ("plain_gzip.vcf.gz", "no_index.bcf", "no_contig_header.vcf")
        ),
        *(
            {"genotypes": f"{name}.vcf"}
            for name in ("crlf", "chr_prefix", "slash_homozygotes", "no_ids")
        ),
        *({"samples": f"{name}.samples.tsv"} for name in ("pop_na", "reordered", "excel")),
        *({"genetic_map": name} for name in ("plink.map", "hapmap.map.txt")),
        {"genotypes": "numeric_ids.vcf", "samples": "numeric_ids.samples.tsv"},
        {"genotypes": "rows.hapt", "legend": "impute.legend"},
        {"genotypes": "impute.hap", "legend": "impute.legend"},
        {"genotypes": "phased.pgen"},
    ],
    ids=str,
)
def test_same_as_clean(read, files):
    (clean, clean_counts), (cohort, counts) = read(), read(**files)
    assert counts == clean_counts == {"people": 12, "sites": 30, "monomorphic": 0}
    assert (cohort.haplotypes() == clean.haplotypes()).all()
    columns = ["pos", "ref", "alt", "cm"]
    pd.testing.assert_frame_equal(cohort.sites[columns], clean.sites[columns])
    assert cohort.people["population"].factorize()[0].tolist() == [0] * 4 + [1] * 4 + [2] * 4


@pytest.mark.parametrize(
    ("name", "item", "count", "sites"),
    [
        ("multiallelic", "multiallelic", 1, 29),
        ("duplicate_position", "duplicate position", 2, 29),
        ("not_snp", "not a SNP", 3, 27),
        ("missing_calls", "missing calls", 2, 28),
        ("half_missing", "missing calls", 2, 28),
        ("filter_fail", "failed FILTER", 1, 29),
        ("monomorphic", "monomorphic", 1, 30),
    ],
)
def test_counted(read, name, item, count, sites):
    counts = read(f"{name}.vcf")[1]
    assert (counts[item], counts["sites"]) == (count, sites)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"genotypes": "unphased.vcf"}, "unphased genotypes.*cohort.phase: beagle"),
        ({"genotypes": "unphased.bed"}, "unphased genotypes"),
        ({"genotypes": "one_unphased_het.vcf"}, "unphased genotypes.*elm4 at 7:24000"),
        ({"genotypes": "haploid_x.vcf"}, "haploid calls.*ash1"),
        ({"genotypes": "unsorted.vcf"}, "unsorted positions.*21000 after 30000"),
        ({"genotypes": "truncated.vcf"}, "truncated.*7:39000"),
        ({"genotypes": "duplicate_sample.vcf"}, "duplicate sample oak3"),
        ({"genetic_map": "all_zero.map"}, "genetic map with no distances"),
    ],
)
def test_refused(read, files, message):
    with pytest.raises(InputError, match=message):
        read(**files)


def test_a_person_without_a_row_is_counted(read):
    cohort, counts = read(samples="one_absent.samples.tsv")
    assert counts["not in the sample sheet"] == 1 and "elm2" not in set(cohort.people["sample"])


@pytest.mark.parametrize("name", ["unphased.vcf", "unphased.bed"])
def test_genotypes_need_no_phase(read, reference, name):
    assert np.array_equal(
        read_cohort(reference / "inputs" / name)[0].genotypes(), read()[0].genotypes()
    )


@pytest.mark.parametrize(
    ("genotypes", "name"),
    [
        *(
            ("clean.vcf", name)
            for name in ("minus9.pheno.tsv", "case12.pheno.tsv", "fid_iid.pheno.txt")
        ),
        ("numeric_ids.vcf", "numeric_ids.pheno.tsv"),
    ],
)
def test_phenotypes(reference, genotypes, name):
    def traits(genotypes, name):
        samples = read_cohort(reference / "inputs" / genotypes)[0].people["sample"].tolist()
        table = Phenotypes.read(reference / "inputs" / name)
        return {trait: table.trait(trait, samples) for trait in table.traits([])}

    expected = traits("clean.vcf", "clean.pheno.tsv")
    if name.startswith("minus9"):
        expected["height"] = np.where(np.arange(12) == 2, np.nan, expected["height"])
    np.testing.assert_equal(traits(genotypes, name), expected)
    assert expected["case"].sum() == 6
