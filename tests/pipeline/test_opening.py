import pytest

from hapsmith.cohort.vcf import write_vcf
from hapsmith.core.errors import InputError
from hapsmith.core.tables import read_table, write_table
from hapsmith.pipeline.steps.opening import open_run
from making import cohort_of, structured_alleles


def test_results_of_the_first_version_are_kept_and_their_release_counted(tmp_path):
    cohort, results = cohort_of(structured_alleles(20, 5)), tmp_path / "results/study"
    write_table(cohort.people[["sample"]].assign(set="train"), results / "cohort/split.tsv")
    (results / "release").mkdir()
    (results / "release/genomes.vcf.gz").write_text("published")
    (results / "notes.txt").write_text("mine")
    settings = dict.fromkeys(("legend", "samples", "populations"))

    def start(people):
        write_vcf(people, tmp_path / "in.vcf.gz")
        open_run(results, [], settings | {"genotypes": tmp_path / "in.vcf.gz"}, None, None)

    strangers = cohort_of(structured_alleles(20, 5))
    strangers.people["sample"] += "x"
    with pytest.raises(InputError, match="a different cohort"):
        start(strangers)
    assert (results / "release/genomes.vcf.gz").exists()
    start(cohort)
    (kept,) = results.glob("superseded/release-*/genomes.vcf.gz")
    assert kept.read_text() == "published" and not (results / "release").exists()
    assert len(list(results.glob("superseded/results-*/cohort/split.tsv"))) == 1
    assert (results / "notes.txt").exists()
    assert read_table(results / "ledger.tsv")["event"].tolist() == ["genomes tried", "released"]
