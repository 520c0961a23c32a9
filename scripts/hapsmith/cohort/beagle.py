"""Phasing and imputation with Beagle 5 (Browning et al. 2018 and 2021).

Beagle can hang on bad input, so it only gets files that are written here, and a deadline.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cyvcf2
import numpy as np
import pandas as pd

from hapsmith.cohort.cohort import Cohort, unlabelled_people
from hapsmith.cohort.read import read_cohort
from hapsmith.cohort.vcf import write_unphased_vcf, write_vcf
from hapsmith.core.arrays import Flags, Floats
from hapsmith.core.bits import BitMatrix
from hapsmith.core.errors import InputError, ProgramError

MOST_MISSING = 0.1
TROUBLE = re.compile(r"(?i)\berror\b|exception|OutOfMemory")


@dataclass(frozen=True, kw_only=True)
class Beagle:
    jar: str | None = None
    timeout_minutes: float = 600
    threads: int = 1
    memory_mb: int = 3000

    def command(self) -> list[str]:
        if self.jar and not Path(self.jar).is_file():
            raise InputError(f"beagle.jar: {self.jar} does not exist.")
        words = ["java", "-jar", self.jar] if self.jar else ["beagle"]
        if not shutil.which(words[0]):
            raise InputError(
                f"The program {words[0]} is not on the PATH. Install Debian's `beagle`, or "
                "install Java and set beagle.jar."
            )
        return words

    def phase(self, cohort: Cohort, seed: int) -> Cohort:
        """Missing calls are filled in. Sites with many, or alone on a chromosome, are dropped."""
        cohort = cohort.take_sites(cohort.is_called(MOST_MISSING))
        cohort = cohort.take_sites(cohort.sites["chrom"].duplicated(keep=False).to_numpy())
        if not len(cohort.sites):
            raise InputError("No chromosome has two sites with calls enough to be phased.")
        with TemporaryDirectory() as name:
            targets = Path(name, "targets.vcf.gz")
            write_unphased_vcf(_renamed(cohort, "target"), targets)
            phased, _ = read_cohort(
                self._run(Path(name), cohort.sites, gt=targets, seed=seed % 2**31)
            )
        _expect_every_site(len(phased.sites), len(cohort.sites))
        return replace(cohort, alleles=phased.alleles, missing=None, unphased=None)

    def impute(
        self, panel: BitMatrix, targets: BitMatrix, typed: Flags, sites: pd.DataFrame
    ) -> Floats:
        """As `uses.copying.impute`. With under two typed sites, a chromosome gets the means."""
        probabilities = np.repeat(
            panel.row_sums()[:, None] / panel.columns, targets.columns, axis=1
        )
        enough = pd.Series(typed).groupby(sites["chrom"].to_numpy()).transform("sum").to_numpy() > 1
        if not enough.any():
            return probabilities
        with TemporaryDirectory() as name:
            files = {"ref": Path(name, "panel.vcf.gz"), "gt": Path(name, "targets.vcf.gz")}
            for key, alleles, rows in (("ref", panel, enough), ("gt", targets, typed & enough)):
                write_vcf(
                    _renamed(Cohort(sites, pd.DataFrame(), alleles), key).take_sites(rows),
                    files[key],
                )
            reader = cyvcf2.VCF(str(self._run(Path(name), sites, ap="true", **files)))
            imputed = [np.hstack([v.format("AP1"), v.format("AP2")]).ravel() for v in reader]
        _expect_every_site(len(imputed), int(enough.sum()))
        probabilities[enough] = imputed
        return probabilities

    def _run(self, folder: Path, sites: pd.DataFrame, **options: object) -> Path:
        # Beagle refuses a map that stands still.
        rising = sites["cm"] + 1e-9 * sites["pos"]
        points = sites.assign(id=".", cm=rising)[["chrom", "id", "cm", "pos"]]
        points.to_csv(folder / "map", sep="\t", header=False, index=False, float_format="%.10f")
        options |= {"map": folder / "map", "out": folder / "out", "nthreads": self.threads}
        with subprocess.Popen(
            [*self.command(), *(f"{key}={value}" for key, value in options.items())],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            env=os.environ | {"JAVA_TOOL_OPTIONS": f"-Xmx{self.memory_mb}m"},
            start_new_session=True,
        ) as process:
            self._watch(process)
        return folder / "out.vcf.gz"

    def _watch(self, process: "subprocess.Popen[str]") -> None:
        def stop() -> None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        deadline, line = threading.Timer(60 * self.timeout_minutes, stop), ""
        deadline.start()
        try:
            for line in process.stdout or ():
                if TROUBLE.search(line) and "=" not in line:
                    raise ProgramError(f"Beagle stopped: {line.strip()}")
            if process.wait() == -signal.SIGKILL:
                raise ProgramError(
                    f"Beagle was killed, or ran past {self.timeout_minutes:g} minutes. Raise "
                    "beagle.timeout_minutes, or give it more memory or cores."
                )
            if process.returncode:
                raise ProgramError(f"Beagle failed: {line.strip()}")
        finally:
            deadline.cancel()
            if process.poll() is None:
                stop()


def _renamed(cohort: Cohort, prefix: str) -> Cohort:
    """Under names that Beagle cannot trip over, and that no two files share."""
    names = [f"{prefix}{number}" for number in range(cohort.alleles.columns // 2)]
    return replace(cohort, people=unlabelled_people(names), sites=cohort.sites.assign(id="."))


def _expect_every_site(found: int, given: int) -> None:
    if found != given:
        raise ProgramError(f"Beagle returned {found:,} of the {given:,} sites that it was given.")
