import gzip

import numpy as np
import pytest

from browsing import opened
from hapsmith.cohort.vcf import write_vcf
from hapsmith.core.tables import read_table
from making import cohort_of, run_program, structured_alleles
from running import run

TRAIT = "=<i>mass</i> 'kg' {x}"


def test_a_bed_with_a_spreadsheet_of_traits(tmp_path):
    cohort, rng = cohort_of(structured_alleles(400, 80, groups=1)), np.random.default_rng(0)
    write_vcf(cohort, tmp_path / "other.vcf.gz")
    run_program(
        "plink2", "--vcf", tmp_path / "other.vcf.gz", "--make-bed", "--out", tmp_path / "my cohort"
    )
    site = abs(cohort.frequencies() - 0.5).argmin()
    age = rng.integers(20, 60, 400)
    mass = 60 + 3 * cohort.genotypes()[:, site] + 0.2 * age + rng.normal(size=400)
    table = cohort.people[["sample"]].assign(**{TRAIT: np.append(-9, mass[1:]), "Age": age})
    (tmp_path / "traits.csv").write_text(
        "Our traits\n" + table.to_csv(sep=";", decimal=",", index=False)
    )
    config = {
        "name": "own",
        "cohort": {"genotypes": "my cohort.bed", "phenotypes": "traits.csv"},
        "risk": {
            "covariates": ["age"],
            "methods": ["l0", "hard-concrete-network"],
            "apply_to": "other.vcf.gz",
        },
    }
    run(tmp_path, config, "risk")
    risk = tmp_path / "results/own/risk"
    (folder,) = (path for path in risk.iterdir() if path.is_dir())
    assert (
        f"#trait_reported={TRAIT}\n"
        in gzip.decompress((folder / "l0.txt.gz").read_bytes()).decode()
    )
    assert dict(read_table(folder / "summary.tsv").to_numpy())["missing phenotype"] == 1
    accuracy = read_table(risk / "accuracy.tsv").query("metric == 'r2'")
    assert accuracy["trait"].tolist() == [TRAIT] * 2 and accuracy["value"].min() > 0.8
    assert f"\n{TRAIT}" not in (risk / "accuracy.tsv").read_text()
    scores = read_table(folder / "l0.predictions.tsv").set_index("sample")["score"]
    applied = read_table(risk / "applied.tsv").set_index("sample")["score"]
    assert applied[scores.index].tolist() == pytest.approx(scores.tolist(), abs=1e-4)
    with opened(tmp_path / "results/own/figures/risk.html") as page:
        assert page.locator("figure img").count() == 3

    cohort.sites["pos"] += 1
    write_vcf(cohort, tmp_path / "other.vcf.gz")
    terminal = run(tmp_path, config | {"name": "shifted"}, "risk", succeeds=False)
    assert "same genome build" in terminal and "rule prepare_risk" not in terminal

    config["risk"]["covariates"] = ["agee"]
    terminal = run(tmp_path, config, "risk", succeeds=False)
    assert "no column 'agee'" in terminal and "Traceback" not in terminal
