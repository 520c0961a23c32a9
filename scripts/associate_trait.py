"""Run one trait's GWAS in the training and validation people."""

from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.pipeline.job import running
from hapsmith.risk.analysis import Observations, count_people, plotted_associations
from hapsmith.risk.association import summary_statistics, write_study
from hapsmith.risk.dataset import Dataset
from hapsmith.tables import read_table, write_table

snakemake: object

with running(snakemake) as job:
    dataset = Dataset.load(job.input["fitted"])
    trait = (
        Phenotypes.read(job.input["phenotypes"]),
        job.wildcards["trait"],
        job.params["covariates"],
    )
    everyone = read_table(job.input["split"])["sample"].tolist()
    write_table(count_people(*trait, everyone), job.output["summary"])
    study = summary_statistics(dataset.sites, Observations.of(dataset, *trait).problem())
    write_study(study, job.output["gwas"], job.wildcards["trait"], job.params["genome_build"])
    job.write_tables({"association": plotted_associations(study)})
