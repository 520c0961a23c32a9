"""Read what later jobs will need, so that a mistake in it shows before any training."""

from hapsmith.cohort.beagle import Beagle
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.cohort.read import in_populations
from hapsmith.cohort.sheets import read_people_list, read_site_list, read_snp_list
from hapsmith.generators.cohorts import refuse_unless_binary
from hapsmith.pipeline.job import running
from hapsmith.risk.analysis import refuse_unusable
from hapsmith.tables import read_table
from hapsmith.uses.imputation import listed_sites

snakemake: object

with running(snakemake) as job:
    train = Cohort.load(job.input["train"])
    samples = train.people["sample"].tolist()
    in_populations(train.people, job.params["populations"])
    if "phenotypes" in job.input:
        table = Phenotypes.read(job.input["phenotypes"])
        split = read_table(job.input["split"])
        table.refuse_strangers(split["sample"].tolist())
        refuse_unusable(
            table, split.loc[split["set"] != "test", "sample"].tolist(), **job.params["traits"]
        )
        for name in job.params["learned"]:
            refuse_unless_binary(name, table.trait(name, samples))
    if "array_sites" in job.input:
        listed_sites(train.sites, read_site_list(job.input["array_sites"]))
    if "public_sites" in job.input:
        read_snp_list(job.input["public_sites"])
    for path in job.inputs("lists"):
        read_people_list(path, set(samples))
    if job.params["beagle"]:
        Beagle(**job.params["beagle"]).command()
    job.output["checked"].touch()
