"""Store each set's haplotypes apart, so that a rule sees only the people it names."""

from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.split import SETS
from hapsmith.errors import InputError
from hapsmith.pipeline.job import running
from hapsmith.tables import read_table

snakemake: object

with running(snakemake) as job:
    cohort = Cohort.load(job.input["store"]).complete()
    if not cohort.phased_alleles().rows:
        raise InputError(
            "Every site has missing calls. Set `cohort.phase: beagle`, which fills them in."
        )
    cohort.people["family"] = read_table(job.input["families"])["family"].astype(str)
    sets = read_table(job.input["split"])["set"].to_numpy()
    for name in SETS:
        cohort.take_people(sets == name).save(job.output[name])
