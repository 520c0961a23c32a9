rule filter_genomes:
    """Cut a model's genomes down to exactly what it would release."""
    input:
        **PUBLIC_SITES,
        **SETS,
        artificial=GENOMES["store"],
        seed=SEED,
    output:
        candidate=directory(CANDIDATE),
    log:
        log_of("filter_genomes/{model}"),
    benchmark:
        benchmark_of("filter_genomes/{model}")
    wildcard_constraints:
        model=any_of(plan.filtered),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        kind=kind_of,
        options=options_of,
        secret=lambda wildcards: plan.secret,
        code=fingerprint("filter_genomes", "release"),
    script:
        "../../scripts/filter_genomes.py"


rule attack_genomes:
    """Attack exactly what a model would release."""
    input:
        unpack(lambda wildcards: given(files_in(options_of(wildcards), ("training_samples",)))),
        unpack(phenotypes_to_attack),
        **SETS,
        artificial=candidate_of,
        open_forest=collect(MODEL, model=plan.open_forest)[0],
        seed=SEED,
    output:
        tables=directory(f"{RESULTS}/tables/privacy/{{model}}"),
    log:
        log_of("attack_genomes/{model}"),
    benchmark:
        benchmark_of("attack_genomes/{model}")
    wildcard_constraints:
        model=any_of(list(plan.models)),
    # On a long cohort these are the longest jobs, and the others can run beside them.
    priority: 1
    conda:
        ENVIRONMENT
    threads: HALF_THE_CORES
    resources:
        mem_mb=memory(4000),
    params:
        kind=kind_of,
        traits=traits_of,
        control=lambda wildcards: wildcards.model in (plan.open_forest, plan.copy),
        code=fingerprint("attack_genomes", "privacy", "release", "risk"),
    script:
        "../../scripts/attack_genomes.py"


EVIDENCE = [
    *collect(rules.attack_genomes.output.tables, model=plan.models),
    *collect(FIT_TABLES, model=plan.trained),
    rules.split_cohort.output.relatives,
]
CONSIDERED = {
    "candidates": collect(CANDIDATE, model=plan.considered),
    "drawn": collect(GENOMES["phenotypes"], model=plan.considered if plan.traits else []),
}
SHADOW_TABLES = f"{RESULTS}/tables/shadows"


rule:
    """Judge every model, and run shadow models for the best that passes."""

    # A name of its own, so that a profile can send it to a GPU.
    name:
        "decide_on_networks"
        if set(plan.considered) & set(plan.of_kind(*NEURAL))
        else "decide_release"
    input:
        **PHENOTYPES,
        **PUBLIC_SITES,
        **SETS,
        **CONSIDERED,
        artificial=collect(GENOMES["store"], model=plan.considered),
        tables=EVIDENCE,
        seed=SEED,
    output:
        tables=directory(SHADOW_TABLES),
        decision=report(
            DECISION,
            caption="../report/decision.rst",
            category="Summary",
            labels={"table": "Release decision"},
        ),
    log:
        log_of("decide_release"),
    benchmark:
        benchmark_of("decide_release")
    priority: 1
    conda:
        ENVIRONMENT
    threads: HALF_THE_CORES
    resources:
        mem_mb=memory(4000),
    params:
        contest=lambda wildcards: plan.for_release(),
        models=lambda wildcards: [
            {"name": unquote(model), "kind": plan.kinds[model], "options": plan.options(model)}
            for model in plan.considered
        ],
        people=lambda wildcards: plan.config["artificial_people"],
        traits=traits_of,
        code=fingerprint("decide_release", "privacy", "release", "uses", "risk"),
    script:
        "../../scripts/decide_release.py"


rule write_release:
    """Publish the model that passed, if one did."""
    input:
        **SETS,
        **CONSIDERED,
        tables=[*EVIDENCE, SHADOW_TABLES, DECISION],
        seed=SEED,
    output:
        # release/ is not an output, since Snakemake would delete it.
        receipt=RECEIPT,
    log:
        log_of("write_release"),
    benchmark:
        benchmark_of("write_release")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        models=lambda wildcards: list(map(unquote, plan.considered)),
        descriptions=lambda wildcards: plan.descriptions(),
        code=fingerprint("write_release", "release", "checks"),
    script:
        "../../scripts/write_release.py"
