"""Draw one stage's figures."""

from pathlib import Path

from hapsmith.figures.draw import draw_figures
from hapsmith.figures.style import assign_colours
from hapsmith.pipeline.job import running
from hapsmith.tables import gather_tables

snakemake: object

with running(snakemake) as job:
    tables, colours = gather_tables(job.inputs("tables")), assign_colours(job.params["models"])
    draw_figures(job.params["figures"], tables, colours, Path(job.params["folder"]))
