rule check_genomes:
    """Compare a model's genomes with real people."""
    input:
        **SETS,
        artificial=candidate_of,
        seed=SEED,
    output:
        tables=directory(f"{RESULTS}/tables/checks/{{model}}"),
    log:
        log_of("check_genomes/{model}"),
    benchmark:
        benchmark_of("check_genomes/{model}")
    wildcard_constraints:
        model=any_of(list(plan.models)),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        code=fingerprint("check_genomes", "checks"),
    script:
        "../../scripts/check_genomes.py"


rule inspect_rbm:
    """Map an RBM's hidden units, and try each start for its chains."""
    input:
        **SETS,
        artificial=GENOMES["store"],
        model=MODEL,
        seed=SEED,
    output:
        tables=directory(f"{RESULTS}/tables/rbm/{{model}}"),
    log:
        log_of("inspect_rbm/{model}"),
    benchmark:
        benchmark_of("inspect_rbm/{model}")
    wildcard_constraints:
        model=any_of(plan.inspected),
    conda:
        ENVIRONMENT
    threads: fitting_threads
    resources:
        mem_mb=memory(3000),
    params:
        code=fingerprint("inspect_rbm", "checks"),
    script:
        "../../scripts/inspect_rbm.py"


rule collect_metrics:
    """Join every model's metrics."""
    input:
        tables=[*collect(rules.check_genomes.output.tables, model=plan.models), *USE_TABLES],
    output:
        metrics=report(
            f"{RESULTS}/metrics.tsv",
            caption="../report/metrics.rst",
            category="Summary",
            labels={"table": "All metrics"},
        ),
    log:
        log_of("collect_metrics"),
    benchmark:
        benchmark_of("collect_metrics")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000),
    params:
        code=fingerprint("collect_table"),
    script:
        "../../scripts/collect_table.py"
