"""One cohort that passes the audit, and what becomes of its release. The tests run in order."""

import gzip
import re
import shutil

import numpy as np
import pytest

from browsing import opened
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.read import read_cohort
from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.cohort.vcf import write_vcf
from hapsmith.core.storage import sha256
from hapsmith.core.tables import read_table
from making import cohort_of, run_program, structured_alleles
from running import run

pytestmark = pytest.mark.xdist_group("release")

CONFIG = {
    "name": "privatename",
    "seed": 918273645,
    "secret": "privatekey",
    "cohort": {"genotypes": "privatefile.vcf.gz", "samples": "privatesheet.csv"},
    "models": [{"name": "privatemodel", "kind": "forest", "min_count": 120}],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    cohort = simulate_cohort(Simulation(people=3000, length=600_000), seed=2)
    cohort.people.loc[:14, "population"] = "TINYGROUP"
    cohort.sites["id"] = "PRIVATENOTE"
    write_vcf(cohort, folder / "privatefile.vcf.gz")
    cohort.people[["sample", "population"]].to_csv(folder / "privatesheet.csv", index=False)
    (folder / "privatekey").write_text("c0ffee" * 6)
    checks = "results/privatename/tables/checks/privatemodel"
    assert "Released privatemodel" in run(folder, CONFIG, "release", checks)
    return folder


@pytest.fixture
def results(folder):
    return folder / "results/privatename"


def checksums(release):
    return {path.name: sha256(path) for path in release.iterdir()}


def test_a_release_tells_nothing_of_the_donors(results):
    release, sums = results / "release", checksums(results / "release")
    assert sums.pop("SHA256SUMS")
    assert sums.keys() == {"genomes.vcf.gz", "genomes.vcf.gz.tbi", "report.html", "samples.tsv"}
    assert sums == dict(
        line.split()[::-1] for line in (release / "SHA256SUMS").read_text().splitlines()
    )
    telling = (
        rb"(?i)SIM\d|private\w|TINYGROUP|918273645|c0ffee|\bA[CNF]=|<img|<svg|/tmp|not cleared for"
    )
    for path in release.iterdir():
        content = gzip.decompress(path.read_bytes()) if ".gz" in path.name else path.read_bytes()
        assert not re.findall(telling, content), path
    genomes, _ = read_cohort(release / "genomes.vcf.gz", samples=release / "samples.tsv")
    train = Cohort.load(results / "cohort/train")
    assert set(genomes.people["population"]) == {"SOUTH", "EAST", "MIXED", ""}
    real = train.genotypes(train.sites["pos"].isin(genomes.sites["pos"]).to_numpy())
    assert np.minimum((real > 0).sum(axis=0), (real < 2).sum(axis=0)).min() >= 10
    assert (genomes.genotypes().sum(axis=0) == real.sum(axis=0)).mean() < 0.1
    assert not run_program("bcftools", "view", "-r", "1:1-5000", release / "genomes.vcf.gz").stderr


def test_what_was_attacked_and_measured_is_what_was_released(results):
    genomes, _ = read_cohort(results / "release/genomes.vcf.gz")
    attacked = Cohort.load(results / "candidates/privatemodel")
    assert np.array_equal(genomes.alleles.words, attacked.alleles.words)
    metrics = read_table(results / "tables/checks/privatemodel/metrics.tsv").set_index("metric")
    share = len(genomes.sites) / len(read_table(results / "cohort/sites.tsv"))
    assert metrics.loc["sites_present", "value"] == pytest.approx(share)


def test_the_report_says_what_was_and_was_not_checked(results):
    with opened(results / "release/report.html") as page:
        text = " ".join(page.locator("body").inner_text().split())
        assert "evidence, not a guarantee" in text and "This was attempt 1" in text
        assert "1 smaller group could not be cleared" in text
        assert page.locator("td", has_text="shadow models").count() == 1
        assert not page.locator("td", has_text="rare alleles").count()
        unchecked = page.locator("#not-checked").inner_text()
        assert "undeclared relatives" in unchecked and "rare alleles attack" in unchecked


def test_another_cohort_is_refused_and_changes_nothing(folder, results):
    before = checksums(results / "release")
    write_vcf(cohort_of(structured_alleles(40, 30)), folder / "other.vcf.gz")
    other = CONFIG | {"cohort": {"genotypes": "other.vcf.gz"}}
    assert "results of a different cohort" in run(folder, other, "release", succeeds=False)
    assert checksums(results / "release") == before
    assert "Nothing to be done" in run(folder, CONFIG, "release")


def test_a_failed_run_leaves_no_release_and_mending_it_brings_the_same_one_back(folder, results):
    (results / "release/letter.txt").write_text("Dear committee")
    before = checksums(results / "release")
    shutil.move(folder / "privatesheet.csv", folder / "good.csv")
    (folder / "privatesheet.csv").write_text("sample\nnobody\n")
    run(folder, CONFIG, "release", succeeds=False)
    assert not (results / "release").exists()
    shutil.move(folder / "good.csv", folder / "privatesheet.csv")
    assert "shadow model 1" not in run(folder, CONFIG, "release")
    assert checksums(results / "release") == before
    assert read_table(results / "ledger.tsv")["event"].tolist() == ["genomes tried", "released"]


def test_a_release_that_no_longer_passes_is_kept_apart(folder, results):
    before = checksums(results / "release")
    assert "No model passed" in run(folder, CONFIG | {"models": ["copy"]}, "release")
    assert not (results / "release").exists()
    assert [checksums(old) for old in results.glob("superseded/release-*")] == [before]
