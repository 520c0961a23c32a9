"""What every adapter does: keep to its threads, log, derive seeds, and fail with one message."""

import errno
import hashlib
import json
import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numba
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hapsmith.errors import HapsmithError
from hapsmith.pipeline.journal import Journal, Record, job_of, signature
from hapsmith.pipeline.secret import read_secret
from hapsmith.seeds import derive_seed
from hapsmith.storage import remove
from hapsmith.tables import write_table

log = logging.getLogger("hapsmith")


class Job:
    """A Snakemake job, with its named files as paths."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output = _paths(snakemake.input), _paths(snakemake.output)
        self.params: dict[str, Any] = dict(snakemake.params.items())
        self.wildcards = {name: unquote(value) for name, value in snakemake.wildcards.items()}
        self.model = self.wildcards.get("model", "")
        self.threads: int = snakemake.threads
        self.memory_mb: int = snakemake.resources.mem_mb
        self._inputs = snakemake.input
        self.results, self.name = job_of(snakemake.log[0])
        self.journal = Journal(self.results)
        inputs, outputs = (list(map(str, files)) for files in (snakemake.input, snakemake.output))
        self.record = Record(
            snakemake.rule,
            dict(snakemake.wildcards.items()),
            signature(self.params, inputs, outputs),
            inputs,
            outputs,
        )
        self._opened = self.input.pop("opened", None)
        self.input.pop("companions", None)

    def begin(self) -> None:
        if self._opened:
            for path in map(Path, self.record.inputs):
                if path.is_file() and path != self._opened:
                    self.note_reading(path)
            self.journal.write(self.name, self.record)

    def finish(self) -> None:
        if self._opened:
            self.journal.write(self.name, replace(self.record, finished=True))
            remove(self.progress)

    def note_reading(self, path: Path) -> None:
        """The job is stale once this file changes."""
        self.record.digests[str(path)] = self.journal.digest(path)

    @property
    def progress(self) -> Path:
        """For checkpoints. It is not an output, since Snakemake removes those when a job dies."""
        return self.journal.progress_of(self.name)

    def inputs(self, name: str) -> list[Path]:
        return [Path(path) for path in self._inputs[name]]

    def seed(self, *purpose: str) -> int:
        return derive_seed(int(self.input["seed"].read_text()), *purpose)

    def noise_seed(self, *purpose: object) -> int:
        """For noise that protects donors. The simulated cohort has no secret, and needs none.

        Other donors or options get other noise, or it would cancel between two releases.
        """
        secret = ""
        if path := self.params["secret"]:
            secret = read_secret(Path(path))
            self.note_reading(Path(path))
        donors = hashlib.sha256(np.load(self.input["train"] / "alleles.npy").data).hexdigest()
        options = json.dumps(self.params["options"], sort_keys=True)
        return derive_seed(self.seed(), secret, donors, self.model, options, *purpose)

    def write_tables(self, tables: Mapping[str, pd.DataFrame]) -> None:
        """Put tables in the job's `tables` folder, with a column for each wildcard."""
        self.output["tables"].mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            if not table.empty:
                labelled = table.assign(**self.wildcards)[[*self.wildcards, *table.columns]]
                write_table(labelled, self.output["tables"] / f"{name}.tsv")


def _paths(files: Any) -> dict[str, Path]:
    return {name: Path(path) for name, path in files.items() if isinstance(path, str)}


@contextmanager
def running(snakemake: Any) -> Iterator[Job]:
    label = " ".join([snakemake.rule, *snakemake.wildcards])
    style = logging.Formatter("[%(job)s] %(message)s", defaults={"job": label})
    for handler in (logging.StreamHandler(), logging.FileHandler(snakemake.log[0], "w", "utf-8")):
        handler.setFormatter(style)
        log.addHandler(handler)
    log.setLevel(logging.INFO)
    numba.set_num_threads(min(snakemake.threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    try:
        # The order of BLAS's sums changes with its threads, and results must not.
        with threadpool_limits(1, user_api="blas"):
            job = Job(snakemake)
            job.begin()
            yield job
            job.finish()
    except HapsmithError as error:
        log.error("Error: %s", error)
        sys.exit(1)
    except MemoryError:
        log.error("Error: out of memory. Run fewer jobs at once, or narrow cohort.region.")
        sys.exit(1)
    except Exception as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            log.error("Error: the disk is full. Free some space, and run the same command again.")
        else:
            log.exception("Unexpected error")
        sys.exit(1)
