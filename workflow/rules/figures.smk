FIGURE_TABLES = {
    "genomes": [
        *collect(rules.attack_genomes.output.tables, model=plan.models),
        *collect(rules.check_genomes.output.tables, model=plan.models),
        *collect(FIT_TABLES, model=plan.trained),
        *collect(rules.inspect_rbm.output.tables, model=plan.inspected),
        SHADOW_TABLES,
        DECISION,
    ],
    "uses": USE_TABLES,
    "risk": RISK_TABLES,
    "l0_benchmark": STUDY_TABLES,
    "demography": [
        rules.infer_history.output.tables,
        rules.fit_demography.output.tables,
        rules.fit_demography.output.accuracy_by_window,
    ],
}
COHORT_TABLES = [rules.read_cohort.output.summary, rules.split_cohort.output.split]
PAGE_TABLES = {
    "genomes": [
        *COHORT_TABLES,
        *collect(rules.attack_genomes.output.tables, model=plan.models),
        rules.collect_metrics.output.metrics,
        DECISION,
    ],
    "uses": COHORT_TABLES,
    "risk": [*COHORT_TABLES, rules.collect_accuracy.output.accuracy],
    "demography": [*COHORT_TABLES, rules.infer_history.output.outcomes],
    "l0_benchmark": [rules.collect_study.output.l0_results],
}


rule record_provenance:
    """Record the config, versions and input checksums."""
    input:
        files=given(sources.input_files()),
    output:
        record=f"{RESULTS}/provenance.json",
    log:
        log_of("record_provenance"),
    benchmark:
        benchmark_of("record_provenance")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000),
    params:
        settings=lambda wildcards: plan.config,
        code=fingerprint("record_provenance"),
    script:
        "../../scripts/record_provenance.py"


for stage, tables in FIGURE_TABLES.items():

    rule:
        name:
            f"draw_{stage}"
        input:
            tables=tables,
        output:
            [reported_figure(name) for name in figures_of([stage])],
            collect(
                f"{RESULTS}/figures/{{name}}.{{suffix}}",
                name=figures_of([stage]),
                suffix=["pdf", "tsv"],
            ),
        log:
            log_of(f"draw_{stage}"),
        benchmark:
            benchmark_of(f"draw_{stage}")
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(2000),
        params:
            figures=figures_of([stage]),
            folder=lambda wildcards, output: str(Path(output[0]).parent),
            models=model_names,
            code=fingerprint("draw_figures", "figures"),
        script:
            "../../scripts/draw_figures.py"


rule write_page:
    """Put the figures on a page: all of them in index.html, or one stage's under its name."""
    input:
        figures=lambda wildcards: collect(
            f"{RESULTS}/figures/{{name}}.png", name=figures_of(stages_of(wildcards))
        ),
        tables=lambda wildcards: list(
            dict.fromkeys(path for stage in stages_of(wildcards) for path in PAGE_TABLES[stage])
        ),
        receipt=lambda wildcards: [RECEIPT] if "genomes" in stages_of(wildcards) else [],
        provenance=rules.record_provenance.output.record,
    output:
        page=report(
            f"{RESULTS}/figures/{{page}}.html",
            caption="../report/page.rst",
            category="Summary",
            labels={"table": "Scorecard and figures"},
        ),
    log:
        log_of("write_page/{page}"),
    benchmark:
        benchmark_of("write_page/{page}")
    wildcard_constraints:
        page=any_of(["index", *STAGES]),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        models=model_names,
        captions=lambda wildcards: {
            name: caption(name) for name in figures_of(stages_of(wildcards))
        },
        absent_stages=lambda wildcards: [
            stage for stage in STAGES if wildcards.page == "index" and stage not in plan.stages
        ],
        code=fingerprint("write_page", "figures"),
    script:
        "../../scripts/write_page.py"
