"""Put figures that are drawn already on one page."""

import json

from hapsmith.figures.page import write_page
from hapsmith.figures.style import assign_colours
from hapsmith.pipeline.job import log, running
from hapsmith.tables import gather_tables

snakemake: object

with running(snakemake) as job:
    write_page(
        job.output["page"],
        job.params["captions"],
        job.params["absent_stages"],
        assign_colours(job.params["models"]),
        gather_tables(job.inputs("tables")),
        json.loads(job.input["provenance"].read_text(encoding="utf-8")),
    )
    log.info("open %s", job.output["page"])
