"""Run one trait's GWAS in the training and validation people."""

from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.pipeline.job import running
from hapsmith.risk.analysis import Observations, count_people, plotted_associations
from hapsmith.risk.association import summary_statistics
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
    compression = {"method": "gzip", "compresslevel": 4, "mtime": 0}
    study.to_csv(
        job.output["gwas"],
        sep="\t",
        index=False,
        na_rep="#NA",
        float_format="%.6g",
        compression=compression,
    )
    job.write_tables({"association": plotted_associations(study)})
