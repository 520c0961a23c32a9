"""Make Snakemake rerun what the journal finds stale. Only this module uses its inner objects.

Every job has the output of `open_run` among its inputs. That rule is forced when anything is stale,
and the input is `ancient` for exactly those jobs that are up to date.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from hapsmith.pipeline.journal import RELEASING_JOB, Demand, Journal, Record, job_of, signature
from hapsmith.release.folder import RELEASE, supersede


class Freshness:
    def __init__(self, workflow: Any, journal: Journal, opened: str) -> None:
        self._workflow, self._journal, self._opened = workflow, journal, opened
        self._rules: dict[str, Any] = {}
        self._surveying = False

    def watch(self) -> None:
        """Call it once all rules are defined. Downloads are shared between runs, and left out."""
        for rule in self._workflow.rules:
            paths = [Path(str(path)) for path in rule.output]
            if self._opened in rule.output:
                self._opener = rule
            elif paths and all(path.is_relative_to(self._journal.results) for path in paths):
                self._rules[rule.name] = rule
                rule.set_input(opened=self._input_of(rule))

    def forced(self, rule: Any) -> Any:
        """Its outputs, for a target that is to run it even if it is up to date."""
        self._workflow.dag.forcerules.add(rule.rule)
        return rule.output

    def is_idle(self, rule: Any) -> bool:
        """Whether it has its outputs, and this run leaves them alone."""
        running = any(job.rule is rule.rule for job in self._workflow.dag.needrun_jobs())
        return (
            not running
            and rule.rule.name not in self.stale
            and all(Path(p).exists() for p in rule.output)
        )

    @cached_property
    def stale(self) -> set[str]:
        self._surveying = True
        stale = self._journal.stale_jobs(self._demand_of)
        self._surveying = False
        return stale

    @cached_property
    def _up_to_date(self) -> set[str]:
        records = self._journal.records()
        there = {job: [Path(n).exists() for n in record.outputs] for job, record in records.items()}
        finished = {job for job, record in records.items() if record.finished}
        broken = any(any(there[job]) for job in records.keys() - finished)
        if not (self.stale or broken) and finished and Path(self._opened).exists():
            return finished
        self._workflow.dag.forcerules.add(self._opener)
        # Below a job that is to run, Snakemake no longer looks for missing outputs.
        return {job for job in finished - self.stale if all(there[job])}

    def _input_of(self, rule: Any) -> Callable[[Any], Any]:
        def opened(wildcards: Any) -> Any:
            job = job_of(str(rule.log[0].apply_wildcards(dict(wildcards.items()))))[1]
            if self._surveying or not self._workflow.is_main_process or job in self._up_to_date:
                return ancient(self._opened)
            return self._opened

        return opened

    def _demand_of(self, record: Record) -> Demand | None:
        rule = self._rules.get(record.rule)
        if rule is None or set(rule.wildcard_names) != record.wildcards.keys():
            return None
        if not any(pattern.match(record.outputs[0]) for pattern in rule.output):
            return None
        inputs, outputs = (
            expand(record.wildcards)[0] for expand in (rule.expand_input, rule.expand_output)
        )
        params = rule.expand_params(record.wildcards, inputs, outputs, job=None)[0]
        sources = [str(path) for path in inputs if not path.is_ancient]
        return Demand(signature(dict(params.items()), map(str, inputs), map(str, outputs)), sources)


def stop_at_config(workflow: Any, results: Path) -> str:
    """What to say of the release when a run ends before its first job.

    It is superseded if a file that it was made from has changed.
    """
    if not (results / RELEASE).is_dir() or workflow.output_settings.dryrun:
        return ""
    stale = Journal(results).stale_jobs(lambda record: Demand(record.signature, record.inputs))
    if RELEASING_JOB in stale:
        return f"\nThe release is no longer current, and is now {supersede(results)}."
    return f"\n{results / RELEASE} is from an earlier run."
