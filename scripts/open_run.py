"""Keep a name to its cohort, clear away what is stale, and draw the secret."""

from pathlib import Path

from hapsmith.pipeline.job import running
from hapsmith.pipeline.opening import open_run
from hapsmith.pipeline.secret import draw_secret

snakemake: object

with running(snakemake) as job:
    open_run(job.journal, **job.params["run"])
    if job.params["secret"]:
        draw_secret(Path(job.params["secret"]))
    Path(job.record.outputs[0]).touch()
