"""Run one trait's GWAS in the training and validation people."""

from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.pipeline.job import running
from hapsmith.risk.analysis import Observations, plotted_associations
from hapsmith.risk.association import summary_statistics
from hapsmith.risk.dataset import Dataset

snakemake: object

with running(snakemake) as job:
    dataset, phenotypes = (
        Dataset.load(job.input["fitted"]),
        Phenotypes.read(job.input["phenotypes"]),
    )
    people = Observations.of(dataset, phenotypes, job.wildcards["trait"], job.params["covariates"])
    study = summary_statistics(dataset.sites, people.problem())
    study.to_csv(job.output["gwas"], sep="\t", index=False, na_rep="#NA", float_format="%.6g")
    job.write_tables({"association": plotted_associations(study)})
