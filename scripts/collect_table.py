"""Join the jobs' tables of each name that the rule has among its outputs."""

import pandas as pd

from hapsmith.pipeline.job import running
from hapsmith.tables import gather_tables, write_table

snakemake: object

with running(snakemake) as job:
    tables = gather_tables(job.inputs("tables"))
    for name, path in job.output.items():
        write_table(tables.get(name, pd.DataFrame(columns=["value"])), path)
