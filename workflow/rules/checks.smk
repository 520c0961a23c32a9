rule check_genomes:
    """Compare a model's genomes with real people."""
    input:
        sets=SETS,
        artificial=measured_genomes,
        seed=SEED,
    output:
        tables=directory(CHECK_TABLES),
    log:
        log_of("check_genomes/{model}"),
    benchmark:
        benchmark_of("check_genomes/{model}")
    wildcard_constraints:
        model=any_of(lineup.models),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        **step("checks:check_genomes"),
    script:
        "../../scripts/run_step.py"


rule inspect_rbm:
    """Map an RBM's hidden units, and try each start for its chains."""
    input:
        sets=SETS,
        artificial=GENOMES["store"],
        generator=MODEL,
        seed=SEED,
    output:
        tables=directory(f"{RESULTS}/tables/rbm/{{model}}"),
    log:
        log_of("inspect_rbm/{model}"),
    benchmark:
        benchmark_of("inspect_rbm/{model}")
    wildcard_constraints:
        model=any_of(lineup.inspected),
    conda:
        ENVIRONMENT
    threads: threads_of
    resources:
        mem_mb=memory(3000),
    params:
        **step("rbm:inspect_rbm"),
    script:
        "../../scripts/run_step.py"


rule collect_metrics:
    """Join a table from many jobs."""
    input:
        parts=[*collect(CHECK_TABLES, model=[*plan.guaranteed, *lineup.models]), *USE_TABLES],
    output:
        joined=report(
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
        **step("records:collect_table"),
        table="metrics",
    script:
        "../../scripts/run_step.py"
