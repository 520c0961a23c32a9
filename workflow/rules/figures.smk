BUNDLE = figures_for(plan.kinds.values())


rule record_provenance:
    """Record the config, versions and input checksums."""
    input:
        files=plan.input_files(),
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


rule draw_bundle:
    """Draw the figures and write the page."""
    input:
        tables=[
            *collect(rules.attack_genomes.output.tables, model=plan.models),
            *collect(rules.check_genomes.output.tables, model=plan.models),
            *collect(rules.fit_model.output.tables, model=plan.trained),
            *collect(rules.inspect_rbm.output.tables, model=plan.of_kind("rbm")),
        ],
        metrics=rules.collect_metrics.output.metrics,
        decision=DECISION,
        summary=rules.read_cohort.output.summary,
        split=rules.split_cohort.output.split,
        provenance=rules.record_provenance.output.record,
    output:
        [reported_figure(name) for name in BUNDLE],
        collect(f"{RESULTS}/figures/{{name}}.{{suffix}}", name=BUNDLE, suffix=["pdf", "tsv"]),
        page=report(
            f"{RESULTS}/figures/index.html",
            caption="../report/page.rst",
            category="Summary",
            labels={"table": "Scorecard and figures"},
        ),
    log:
        log_of("draw_bundle"),
    benchmark:
        benchmark_of("draw_bundle")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        models=lambda wildcards: [model["name"] for model in plan.models.values()],
        captions={name: caption(name) for name in BUNDLE},
        code=fingerprint("draw_bundle", "figures"),
    script:
        "../../scripts/draw_bundle.py"
