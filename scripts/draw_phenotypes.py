"""Give one model's artificial people their phenotypes."""

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.pipeline.job import running
from hapsmith.tables import write_table
from hapsmith.uses.traits import Traits, draw_phenotypes

snakemake: object

with running(snakemake) as job:
    artificial, train = Cohort.load(job.input["artificial"]), Cohort.load(job.input["train"])
    traits = Traits(Phenotypes.read(job.input["phenotypes"]), **job.params["traits"])
    seed = job.noise_seed("phenotypes", len(artificial.people), traits.of(train).to_csv())
    drawn = draw_phenotypes(artificial, train, traits, seed, job.params["options"].get("trait"))
    write_table(drawn, job.output["drawn"])
