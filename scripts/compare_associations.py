"""Run the GWAS and train a score on one model's artificial people, beside the real ones."""

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.cohort.split import load_sets
from hapsmith.findings import as_tables
from hapsmith.pipeline.job import running
from hapsmith.tables import read_table
from hapsmith.uses.traits import Traits, compare_associations

snakemake: object

with running(snakemake) as job:
    result = compare_associations(
        Cohort.load(job.input["artificial"]),
        read_table(job.input["drawn"], ["sample"]),
        list(load_sets(job.input).values()),
        Traits(Phenotypes.read(job.input["phenotypes"]), **job.params["traits"]),
    )
    job.write_tables(as_tables({"association": result} if result else {}))
