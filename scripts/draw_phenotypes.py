"""Give one model's artificial people their phenotypes."""

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.generators.cohorts import LEARNED_TRAIT
from hapsmith.pipeline.job import running
from hapsmith.tables import write_table
from hapsmith.uses.traits import Traits, draw_phenotypes

snakemake: object

with running(snakemake) as job:
    artificial, train = Cohort.load(job.input["artificial"]), Cohort.load(job.input["train"])
    traits = Traits(Phenotypes.read(job.input["phenotypes"]), **job.params["traits"])
    drawn = draw_phenotypes(artificial, train, traits, job.seed("phenotypes", job.model))
    if LEARNED_TRAIT in artificial.people:
        drawn[traits.table.column(job.params["learned"])] = artificial.people[LEARNED_TRAIT].astype(
            int
        )
    write_table(drawn, job.output["drawn"])
