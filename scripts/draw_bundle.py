"""Draw the figures and write the page."""

import json

from hapsmith.figures.draw import draw_figures
from hapsmith.figures.page import write_page
from hapsmith.figures.style import assign_colours
from hapsmith.pipeline.job import log, running
from hapsmith.tables import gather_tables, read_table

snakemake: object

with running(snakemake) as job:
    tables = gather_tables(job.inputs("tables"))
    tables |= {
        name: read_table(job.input[name]) for name in ("metrics", "summary", "split", "decision")
    }
    tables["tradeoff"] = tables["decision"].dropna(subset="auc")
    if "attacks" in tables:
        tables["attack_groups"] = tables["attacks"].query("attack == 'combined'")
    folder, colours = job.output["page"].parent, assign_colours(job.params["models"])
    captions = job.params["captions"]
    drawn = draw_figures(captions, tables, colours, folder)
    provenance = json.loads(job.input["provenance"].read_text(encoding="utf-8"))
    write_page(folder, {name: captions[name] for name in drawn}, colours, tables, provenance)
    log.info("open %s", job.output["page"])
