"""Data that tests make for themselves."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from hapsmith.cohort.cohort import Cohort, unlabelled_people
from hapsmith.core.bits import BitMatrix
from hapsmith.generators.base import TrainingData
from hapsmith.privacy.targets import Targets


def cohort_of(alleles, spacing=1000, populations=""):
    """`alleles` is sites x haplotypes."""
    positions = spacing * np.arange(1, len(alleles) + 1)
    ids = [f"v{position}" for position in positions]
    sites = pd.DataFrame(
        {"chrom": "7", "pos": positions, "id": ids, "ref": "A", "alt": "G", "cm": positions * 1e-6}
    )
    people = unlabelled_people([f"p{i}" for i in range(alleles.shape[1] // 2)])
    return Cohort(sites, people.assign(population=populations), BitMatrix.pack(alleles))


def structured_alleles(people, sites, seed=0, groups=3):
    """Unlinked sites in well separated groups: person i is in group i % groups."""
    frequencies = np.random.default_rng(99).beta(0.7, 0.7, (sites, groups))
    probabilities = frequencies[:, np.repeat(np.arange(people) % groups, 2)]
    return (np.random.default_rng(seed).random(probabilities.shape) < probabilities).astype(np.int8)


def data_of(alleles, validation=None, populations=""):
    validation = alleles[:, :0] if validation is None else validation
    return TrainingData(
        alleles=BitMatrix.pack(alleles),
        validation=BitMatrix.pack(validation),
        chromosomes=np.zeros(len(alleles), int),
        centimorgans=np.arange(len(alleles)) * 1e-3,
        families=np.arange(alleles.shape[1] // 2),
        populations=np.broadcast_to(populations, alleles.shape[1] // 2),
    )


def targets_of(members, groups="all", families=None, **levels):
    """People to be asked about, without covariates."""
    families = np.arange(len(members)) if families is None else families
    levels = {"ancestry": np.broadcast_to(groups, len(members)).astype(str), **levels}
    return Targets(members, families, levels, np.empty((len(members), 0)))


def vcf_text(records, samples=("a", "b", "c")):
    """Each record is `chrom pos ref alt filter call call ...`."""
    lines = [
        "##fileformat=VCFv4.2",
        '##FILTER=<ID=LowQual,Description="Low">',
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *samples]),
    ]
    for record in records:
        chrom, pos, ref, alt, passed, *calls = record.split()
        lines.append("\t".join([chrom, pos, ".", ref, alt, ".", passed, ".", "GT", *calls]))
    return "\n".join(lines) + "\n"


def run_program(name, *arguments):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    return subprocess.run([name, *map(str, arguments)], capture_output=True, text=True, check=True)
