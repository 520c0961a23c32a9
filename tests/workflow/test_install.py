"""Installed outside the checkout. Dependencies come from the environment that runs the tests."""

import shutil
import site
import subprocess
import sys
import venv

import pytest

from hapsmith.cohort.vcf import write_vcf
from hapsmith.core.layout import ROOT
from making import cohort_of, structured_alleles
from running import planned_jobs, run

SMALL = {
    "name": "small",
    "cohort": {"genotypes": "in.vcf.gz"},
    "models": ["copy"],
}


def call(*words, cwd=None):
    return subprocess.run(
        list(map(str, words)), cwd=cwd, check=True, capture_output=True, text=True
    ).stdout


@pytest.fixture
def repository(tmp_path):
    """The working tree as a new repository, so that uncommitted changes are tested too."""
    ignored = shutil.ignore_patterns(".*", "results", "1000g-*", "downloads", "__pycache__")
    copy = shutil.copytree(ROOT, tmp_path / "repository", ignore=ignored)
    call("git", "init", cwd=copy)
    call("git", "add", ".", cwd=copy)
    call(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-m",
        "all",
        cwd=copy,
    )
    return copy


def test_a_wheel_runs_the_main_job_and_a_git_install_is_the_same(repository, tmp_path):
    venv.create(tmp_path / "env")
    python, command = tmp_path / "env/bin/python", [tmp_path / "env/bin/hapsmith"]
    packages = next((tmp_path / "env/lib").glob("*/site-packages"))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--force-reinstall",
    ]
    offline = ["--no-build-isolation", "--no-index"]

    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=repository)
    call(*install, *offline, *(repository / "dist").glob("*.whl"))
    assert str(packages) in call(
        python, "-c", "import hapsmith; print(hapsmith.__file__)", cwd=tmp_path
    )
    write_vcf(cohort_of(structured_alleles(40, 30)), tmp_path / "in.vcf.gz")
    run(tmp_path, SMALL, command=command)
    assert (tmp_path / "results/small/figures/index.html").exists()

    call(*install, *offline, f"git+{repository.as_uri()}")
    assert planned_jobs(tmp_path, SMALL, command=command) == set()
    run(tmp_path, SMALL, "-R", "collect_metrics", "--until", "collect_metrics", command=command)
    with (packages / "hapsmith/checks/ld.py").open("a") as file:
        file.write("# edited\n")
    jobs = planned_jobs(tmp_path, SMALL, command=command)
    assert "check_genomes/copy" in jobs and "fit_model/copy" not in jobs
