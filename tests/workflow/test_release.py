import gzip
import re

import numpy as np

from browsing import opened
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.read import read_cohort
from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.cohort.vcf import write_vcf
from hapsmith.storage import sha256
from hapsmith.tables import read_table
from making import run_program
from running import run


def test_a_release_tells_nothing_of_the_donors_and_goes_when_it_no_longer_passes(tmp_path):
    cohort = simulate_cohort(Simulation(people=3000, length=600_000), seed=2)
    cohort.people.loc[:14, "population"] = "TINYGROUP"
    cohort.sites["id"] = "SECRETNOTE"
    write_vcf(cohort, tmp_path / "secretfile.vcf.gz")
    cohort.people[["sample", "population"]].to_csv(tmp_path / "secretsheet.csv", index=False)
    config = {
        "name": "secretname",
        "seed": 918273645,
        "cohort": {"genotypes": "secretfile.vcf.gz", "samples": "secretsheet.csv"},
        "models": [{"name": "secretmodel", "kind": "forest", "min_count": 120}],
    }
    assert "Released secretmodel" in run(tmp_path, config, "release")
    results = tmp_path / "results/secretname"
    release = results / "release"
    files = sorted(release.glob("[!.]*"))
    assert [path.name for path in files] == [
        "SHA256SUMS",
        "genomes.vcf.gz",
        "genomes.vcf.gz.tbi",
        "report.html",
        "samples.tsv",
    ]
    for line in (release / "SHA256SUMS").read_text().splitlines():
        assert sha256(release / line.split()[1]) == line.split()[0]
    for path in files:
        content = gzip.decompress(path.read_bytes()) if ".gz" in path.name else path.read_bytes()
        assert not re.findall(
            rb"(?i)SIM\d|secret|TINYGROUP|918273645|\bA[CNF]=|<img|<svg|/tmp", content
        ), path

    genomes, _ = read_cohort(release / "genomes.vcf.gz", samples=release / "samples.tsv")
    attacked, train = (
        Cohort.load(results / "candidates/secretmodel"),
        Cohort.load(results / "cohort/train"),
    )
    assert np.array_equal(genomes.alleles.words, attacked.alleles.words)
    assert set(genomes.people["population"]) == {"SOUTH", "EAST", "MIXED", ""}
    real = train.genotypes(train.sites["pos"].isin(genomes.sites["pos"]).to_numpy())
    assert np.minimum((real > 0).sum(axis=0), (real < 2).sum(axis=0)).min() >= 10
    assert (genomes.genotypes().sum(axis=0) == real.sum(axis=0)).mean() < 0.1
    assert (
        run_program("bcftools", "view", "-r", "1:1-5000", release / "genomes.vcf.gz").stderr == ""
    )
    with opened(release / "report.html") as page:
        assert "evidence, not a guarantee" in page.locator("body").inner_text()

    config["models"] = ["copy"]
    assert "No model passed" in run(tmp_path, config, "release")
    assert not list(release.glob("[!.]*"))
    assert not read_table(results / "release_decision.tsv")["released"].any()
