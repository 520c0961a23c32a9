USES = plan.config["uses"]
APPLICATION_INPUTS = {
    "reference": REFERENCE,
    "train": SETS["train"],
    "test": SETS["test"],
    **given(files_in(USES, ("array_sites",))),
}


rule draw_phenotypes:
    """Give artificial people phenotypes, from a score fitted to the training people."""
    input:
        **PHENOTYPES,
        artificial=candidate_of,
        train=SETS["train"],
        seed=SEED,
    output:
        drawn=GENOMES["phenotypes"],
    log:
        log_of("draw_phenotypes/{model}"),
    benchmark:
        benchmark_of("draw_phenotypes/{model}")
    wildcard_constraints:
        model=any_of(list(plan.models)),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        traits=traits_of,
        options=options_of,
        secret=lambda wildcards: plan.secret,
        code=fingerprint("draw_phenotypes", "uses", "risk"),
    script:
        "../../scripts/draw_phenotypes.py"


rule compare_associations:
    """Compare the GWAS and a risk score on artificial and real people."""
    input:
        **PHENOTYPES,
        **SETS,
        artificial=candidate_of,
        drawn=GENOMES["phenotypes"],
    output:
        tables=directory(f"{RESULTS}/tables/artificial-association/{{model}}"),
    log:
        log_of("compare_associations/{model}"),
    benchmark:
        benchmark_of("compare_associations/{model}")
    wildcard_constraints:
        model=any_of(list(plan.models)),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        traits=traits_of,
        code=fingerprint("compare_associations", "uses", "risk"),
    script:
        "../../scripts/compare_associations.py"


rule use_real_people:
    """Impute, scan for selection and paint with the real cohort."""
    input:
        **APPLICATION_INPUTS,
    output:
        tables=directory(f"{RESULTS}/tables/real-uses"),
    log:
        log_of("use_real_people"),
    benchmark:
        benchmark_of("use_real_people")
    conda:
        ENVIRONMENT
    threads: HALF_THE_CORES
    resources:
        mem_mb=memory(3000),
    params:
        uses=USES,
        beagle=plan.config["beagle"],
        code=fingerprint("use_genomes", "uses"),
    script:
        "../../scripts/use_genomes.py"


use rule use_real_people as use_genomes with:
    input:
        **APPLICATION_INPUTS,
        artificial=candidate_of,
        real=rules.use_real_people.output.tables,
    output:
        tables=directory(f"{RESULTS}/tables/uses/{{model}}"),
    log:
        log_of("use_genomes/{model}"),
    benchmark:
        benchmark_of("use_genomes/{model}")
    wildcard_constraints:
        model=any_of(list(plan.models)),


USE_TABLES = [
    *collect(rules.use_genomes.output.tables, model=plan.applied if sources.reference else []),
    *collect(rules.compare_associations.output.tables, model=plan.applied if plan.traits else []),
]
