"""After any edit of the inputs or the config, a rerun must give what a fresh run gives."""

import gzip
import os
import shutil

import numpy as np
import pytest

import hapsmith
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.vcf import write_vcf
from hapsmith.core.storage import sha256
from making import cohort_of, structured_alleles
from running import planned_jobs, run

HISTORY = ("logs", "benchmarks", "journal", "superseded", "ledger.tsv", "secret.txt")


class Study:
    """A user's files, each written with an old date as `rsync -a` would leave it."""

    def __init__(self, folder):
        self.folder, self.rng = folder, np.random.default_rng(0)
        self.cohort = cohort_of(structured_alleles(120, 60))
        self.cohort.people["sample"] = [f"donor{number:03d}" for number in range(120)]
        self.sheet = self.cohort.people[["sample"]]
        self.traits = self.sheet.assign(mass=self.rng.normal(size=120), hiv=np.arange(120) % 2)
        self.config = {
            "name": "study",
            "cohort": {"genotypes": "in.vcf.gz", "samples": "in.tsv", "phenotypes": "traits.tsv"},
            "models": [{"kind": "forest", "min_count": 3}],
        }
        self.gone = []

    def withdraw(self):
        self.gone.append(self.sheet["sample"].iloc[self.rng.integers(len(self.sheet))])
        self.sheet = self.sheet[self.sheet["sample"] != self.gone[-1]]

    def drop_trait(self):
        self.traits = self.traits.drop(columns="hiv", errors="ignore")

    def correct_a_value(self):
        self.traits.loc[self.rng.choice(120, 5, replace=False), "mass"] += 1

    def call_again(self):
        self.cohort.alleles.words[self.rng.integers(50), 0] ^= np.uint64(255)

    def move_the_genotypes(self):
        self.config["cohort"]["genotypes"] = "new " + self.config["cohort"]["genotypes"]
        self.cohort = self.cohort.take_sites(slice(1, None))

    def change_min_count(self):
        self.config["models"][0]["min_count"] += 1

    def rename_the_model(self):
        self.config["models"][0]["name"] = f"model{self.rng.integers(100)}"

    def change_the_seed(self):
        self.config["seed"] = self.config.get("seed", 0) + 1

    def lose_snakemakes_records(self):
        shutil.rmtree(self.folder / ".snakemake", ignore_errors=True)

    def run_in(self, folder, *targets, **more):
        folder.mkdir(exist_ok=True)
        write_vcf(self.cohort, folder / self.config["cohort"]["genotypes"])
        self.sheet.to_csv(folder / "in.tsv", sep="\t", index=False)
        self.traits.to_csv(folder / "traits.tsv", sep="\t", index=False)
        for path in folder.glob("*.*"):
            os.utime(path, (10**9, 10**9))
        run(folder, self.config | more, *targets)
        results = folder / "results/study"
        files = (path.relative_to(results) for path in results.rglob("[!.]*") if path.is_file())
        return {str(f): sha256(results / f) for f in files if f.parts[0] not in HISTORY}

    def check_against_a_fresh_run(self, fresh, *targets):
        kept = str(self.folder / "results/study/secret.txt")
        rerun, expected = (
            self.run_in(self.folder, *targets),
            self.run_in(fresh, *targets, secret=kept),
        )
        # Only the decision knows of earlier attempts.
        assert rerun | {"release_decision.tsv": ""} == expected | {"release_decision.tsv": ""}
        for path in filter(os.path.isfile, (self.folder / "results").rglob("*")):
            content = (
                gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            )
            assert not [name for name in self.gone if name.encode() in content], path


EDITS = [
    Study.withdraw,
    Study.drop_trait,
    Study.correct_a_value,
    Study.call_again,
    Study.move_the_genotypes,
    Study.change_min_count,
    Study.rename_the_model,
    Study.change_the_seed,
    Study.lose_snakemakes_records,
]
QUICK = "sample", "results/study/risk/accuracy.tsv"


def test_known_ways_to_go_stale(tmp_path):
    study = Study(tmp_path / "study")
    assert "risk/hiv/l0.predictions.tsv" in study.run_in(study.folder, *QUICK)
    study.drop_trait()
    study.change_min_count()
    study.check_against_a_fresh_run(tmp_path / "first", *QUICK)
    study.withdraw()
    study.lose_snakemakes_records()
    study.check_against_a_fresh_run(tmp_path / "second", "prepare")


def test_new_dates_and_lost_records_rerun_nothing_and_the_seed_does_not_give_the_noise(tmp_path):
    study, genomes = Study(tmp_path / "study"), "results/study/genomes/forest.vcf.gz"
    study.config["cohort"]["phenotypes"] = None
    study.change_the_seed()
    ours, theirs = (study.run_in(folder, genomes) for folder in (study.folder, tmp_path / "other"))
    assert ours["cohort/split.tsv"] == theirs["cohort/split.tsv"]
    assert ours["genomes/forest.vcf.gz"] != theirs["genomes/forest.vcf.gz"]
    secret = (study.folder / "results/study/secret.txt").read_text()
    in_python = hapsmith.sample(hapsmith.fit(study.cohort, min_count=3, seed=1, secret=secret))
    assert (
        in_python.unfiltered.digest()
        == Cohort.load(study.folder / "results/study/artificial/forest").digest()
    )
    (study.folder / "in.vcf.gz").touch()
    study.lose_snakemakes_records()
    assert planned_jobs(study.folder, study.config, "sample") == {"write_plan"}


@pytest.mark.parametrize(
    ("seed", "rounds", "targets"),
    [
        (0, 1, QUICK),
        *(pytest.param(s, 4, (*QUICK, "release"), marks=pytest.mark.slow) for s in (1, 2)),
    ],
)
def test_random_edits(tmp_path, seed, rounds, targets):
    study, rng = Study(tmp_path / "study"), np.random.default_rng(seed)
    study.run_in(study.folder, *targets)
    for number in range(rounds):
        for edit in rng.choice(EDITS, 3, replace=False):
            edit(study)
        study.check_against_a_fresh_run(tmp_path / f"fresh{number}", *targets)
