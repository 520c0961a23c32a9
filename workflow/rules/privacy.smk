rule attack_genomes:
    """Attack exactly what a model would release."""
    input:
        unpack(lambda wildcards: files_in(options_of(wildcards), ("training_samples",))),
        unpack(phenotypes_to_attack),
        **files_in(plan.config["release"], ("public_sites",)),
        **SETS,
        artificial=GENOMES["store"],
        open_forest=collect(MODEL, model=plan.open_forest)[0],
        seed=SEED,
    output:
        candidate=directory(f"{RESULTS}/candidates/{{model}}"),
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
        code=fingerprint("attack_genomes", "privacy", "risk"),
    script:
        "../../scripts/attack_genomes.py"


rule decide_release:
    """Judge every model, and release the most useful one that passed."""
    input:
        **SETS,
        tables=[
            *collect(rules.attack_genomes.output.tables, model=plan.models),
            *collect(FIT_TABLES, model=plan.trained),
        ],
        candidates=collect(rules.attack_genomes.output.candidate, model=plan.models),
        drawn=collect(GENOMES["phenotypes"], model=plan.applied if plan.traits else []),
        seed=SEED,
    output:
        release=directory(f"{RESULTS}/release"),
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
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        plan=lambda wildcards: plan.for_release(),
        phenotyped=lambda wildcards: [plan.models[name]["name"] for name in plan.applied],
        code=fingerprint("decide_release", "privacy", "checks"),
    script:
        "../../scripts/decide_release.py"
