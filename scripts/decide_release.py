"""Judge every model, running shadow models where they would decide."""

import logging

import pandas as pd

from hapsmith.cohort.align import has_sites
from hapsmith.cohort.cohort import Cohort
from hapsmith.cohort.phenotypes import Phenotypes
from hapsmith.cohort.sheets import read_snp_list
from hapsmith.cohort.split import load_sets
from hapsmith.pipeline.job import log, running
from hapsmith.privacy.roles import Roles
from hapsmith.release.decision import Attempt, Contest, Tables, decide
from hapsmith.release.evidence import gather_evidence
from hapsmith.release.ledger import GENOMES_TRIED, PHENOTYPES_TRIED, Ledger
from hapsmith.release.recipe import Recipe
from hapsmith.release.relatives import allowance_for
from hapsmith.release.shadow_audit import audit_with_shadows
from hapsmith.release.site_filter import SiteFilter
from hapsmith.tables import gather_tables, read_table, write_table
from hapsmith.uses.traits import Traits

snakemake: object

with running(snakemake) as job:
    logging.getLogger("hapsmith.generators").setLevel(logging.WARNING)
    tables, sets = gather_tables(job.inputs("tables")), list(load_sets(job.input).values())
    evidence, contest = gather_evidence(tables), Contest(**job.params["contest"])
    models = {model["name"]: model for model in job.params["models"]}
    candidates, whole, drawn = (
        dict(zip(models, job.inputs(name), strict=False))
        for name in ("candidates", "artificial", "drawn")
    )
    ledger, contenders, attempt = Ledger(job.results), contest.contenders(evidence), Attempt()
    if contenders:
        genomes = [candidates[model] / "alleles.npy" for model in contenders]
        phenotypes = [drawn[model] for model in contenders if drawn]
        attempt = Attempt(
            ledger.enter(GENOMES_TRIED, genomes),
            ledger.enter(PHENOTYPES_TRIED, genomes + phenotypes) if drawn else 1,
        )
    found: dict[str, list[pd.DataFrame]] = {}

    def run_shadows(model: str) -> Tables:
        log.info("%s passes the first attacks, so it gets shadow models", model)
        kind, options = models[model]["kind"], models[model]["options"]
        public = read_snp_list(job.input["public_sites"]) if "public_sites" in job.input else None
        traits, phenotypes = None, pd.DataFrame()
        if drawn:
            traits = Traits(Phenotypes.read(job.input["phenotypes"]), **job.params["traits"])
            phenotypes = read_table(drawn[model], ["sample"])
        genomes = Cohort.load(candidates[model])
        recipe = Recipe(
            kind,
            options,
            job.params["people"],
            has_sites(sets[0].sites, Cohort.load(whole[model]).sites),
            has_sites(sets[0].sites, genomes.sites),
            SiteFilter.for_model(kind, options, sets, public),
            traits,
        )
        seed = job.seed("shadows", model)
        more = audit_with_shadows(
            genomes, phenotypes, recipe, Roles(sets[0], sets[1], sets[2]), seed, job.progress
        )
        for name, rows in more.items():
            found.setdefault(name, []).append(rows.assign(model=model))
        return more

    allowance = allowance_for(sets, tables["relatives"]["kinship_threshold"].item())
    write_table(decide(evidence, contest, run_shadows, attempt, allowance), job.output["decision"])
    job.write_tables({name: pd.concat(parts) for name, parts in found.items()})
