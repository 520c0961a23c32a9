"""Join every model's metrics in one table."""

from hapsmith.pipeline.job import running
from hapsmith.tables import gather_tables, write_table

snakemake: object

with running(snakemake) as job:
    write_table(gather_tables(job.inputs("tables"))["metrics"], job.output["metrics"])
