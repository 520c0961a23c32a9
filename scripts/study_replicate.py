"""Run the L0 simulation study on one seed."""

from hapsmith.pipeline.job import running
from hapsmith.risk.study import Study, norm_shapes, run_replicate

snakemake: object

with running(snakemake) as job:
    replicate = job.wildcards["replicate"]
    job.write_tables(run_replicate(Study(**job.params["study"]), job.seed("study", replicate)))
    if replicate == "1":
        job.write_tables({"l0_norms": norm_shapes()})
