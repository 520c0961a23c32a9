"""What each job's outputs were made from, and so which of them no longer belong to the inputs.

Snakemake goes by file dates and by `.snakemake/`, and forgets what is no longer asked for. The
journal goes by content, and lies among the results.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from hapsmith.core.storage import remove, write_atomically
from hapsmith.pipeline.digests import file_digest

RELEASING_JOB = "write_release"


@dataclass(frozen=True)
class Record:
    rule: str
    wildcards: dict[str, str]
    signature: str
    """Of the job's params, which include a hash of its code, and of its files' names."""
    inputs: list[str]
    outputs: list[str]
    digests: dict[str, str] = field(default_factory=dict)
    """Of each plain file that the job read."""
    kept: list[str] = field(default_factory=list)
    """What the job made besides its outputs. It is never deleted, and is made again if it goes."""
    finished: bool = False


def signature(params: Mapping[str, Any], inputs: Iterable[str], outputs: Iterable[str]) -> str:
    parts = [dict(params), sorted(inputs), sorted(outputs)]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Demand:
    """What the present config asks of a job."""

    signature: str
    sources: list[str]
    """The inputs that shape its outputs, and do not only have to come first."""


class Journal:
    """Jobs go by the names of their logs, such as `fit_model/gan`."""

    def __init__(self, results: Path) -> None:
        self.results, self.folder = results, results / "journal"

    def records(self) -> dict[str, Record]:
        jobs = self.folder / "jobs"
        return {
            str(path.relative_to(jobs).with_suffix("")): Record(**json.loads(path.read_bytes()))
            for path in sorted(jobs.rglob("*.json"))
        }

    def write(self, job: str, record: Record) -> None:
        write_atomically(self.folder / f"jobs/{job}.json", json.dumps(asdict(record)))

    def digest(self, path: Path) -> str:
        return file_digest(path, self.folder / "digests")

    def progress_of(self, job: str) -> Path:
        """A folder for checkpoints. It outlives a kill, but not a change of the job's inputs."""
        return self.folder / "progress" / job

    def stale_jobs(self, demand_of: Callable[[Record], Demand | None]) -> set[str]:
        """Those whose settings or files have changed, or that are gone, and all that follow."""
        records, digest = self.records(), cache(self.digest)
        makers = {path: job for job, record in records.items() for path in record.outputs}

        def has_changed(name: str, recorded: str) -> bool:
            if not (path := Path(name)).is_file():
                # A download may be deleted to free the disk.
                return path.is_relative_to(self.results)
            return digest(path) != recorded

        stale, followers = [], defaultdict(list)
        for job, record in records.items():
            demand = demand_of(record)
            given = ((name, was) for name, was in record.digests.items() if name not in makers)
            if (
                demand is None
                or demand.signature != record.signature
                or any(has_changed(*file) for file in given)
                or not all(Path(name).exists() for name in record.kept)
            ):
                stale.append(job)
            for source in makers.keys() & (demand.sources if demand else []):
                followers[makers[source]].append(job)
        for job in stale:
            stale.extend(followers.pop(job, []))
        return set(stale)

    def erase(self, stale: Iterable[str]) -> None:
        """Remove every trace of these jobs, and what unfinished ones left of their outputs."""
        records = self.records()
        gone = records.keys() & stale
        # First, so that a kill leaves no half-deleted folder that passes for whole.
        for job in gone:
            self.write(job, replace(records[job], finished=False))
        for job, record in records.items():
            if job in gone or not record.finished:
                for name in record.outputs:
                    self._remove(Path(name))
        for job in gone:
            self._remove(self.results / f"logs/{job}.log")
            self._remove(self.results / f"benchmarks/{job}.tsv")
            self._remove(self.progress_of(job))
            self._remove(self.folder / f"jobs/{job}.json")

    def _remove(self, path: Path) -> None:
        remove(path)
        with suppress(OSError):
            for parent in path.relative_to(self.results).parents[:-1]:
                (self.results / parent).rmdir()


def job_of(log: str) -> tuple[Path, str]:
    """The results folder and the job's name.

    >>> job_of("results/demo/logs/fit_model/gan.log")[1]
    'fit_model/gan'
    """
    parts = Path(log.removesuffix(".log")).parts
    return Path(*parts[:2]), "/".join(parts[3:])
