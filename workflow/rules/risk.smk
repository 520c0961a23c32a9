RISK = plan.config["risk"]
SCORED = [method for method in RISK["methods"] if method != NETWORK]


rule read_scored_cohort:
    """Read the other cohort that the scores are to be applied to."""
    input:
        **given(sources.scored_cohort),
        companions=given(sources.scored_companions),
        cohort=rules.read_cohort.output.store,
    output:
        store=directory(SCORED_STORE),
    log:
        log_of("read_scored_cohort"),
    benchmark:
        benchmark_of("read_scored_cohort")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        region=plan.config["cohort"]["region"],
        code=fingerprint("read_scored_cohort", "cohort"),
    script:
        "../../scripts/read_scored_cohort.py"


rule prepare_risk:
    """Pack the usable sites, with the test people apart."""
    input:
        store=rules.read_cohort.output.store,
        split=rules.split_cohort.output.split,
        seed=SEED,
        checked=ancient(SCORED_COHORT),
    output:
        fitted=directory(f"{RESULTS}/cohort/genotypes-fitted"),
        test=directory(f"{RESULTS}/cohort/genotypes-test"),
    log:
        log_of("prepare_risk"),
    benchmark:
        benchmark_of("prepare_risk")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        min_maf=RISK["min_maf"],
        pcs=RISK["pcs"],
        portable=bool(RISK["apply_to"]),
        code=fingerprint("prepare_risk", "risk"),
    script:
        "../../scripts/prepare_risk.py"


rule associate_trait:
    """Test each site for association with a trait."""
    input:
        **PHENOTYPES,
        fitted=rules.prepare_risk.output.fitted,
        split=rules.split_cohort.output.split,
    output:
        summary=f"{RESULTS}/risk/{{trait}}/summary.tsv",
        gwas=f"{RESULTS}/risk/{{trait}}/gwas.tsv.gz",
        metadata=f"{RESULTS}/risk/{{trait}}/gwas.tsv.gz-meta.yaml",
        tables=directory(f"{RESULTS}/tables/association/{{trait}}"),
    log:
        log_of("associate_trait/{trait}"),
    benchmark:
        benchmark_of("associate_trait/{trait}")
    wildcard_constraints:
        trait=any_of(plan.traits),
    conda:
        ENVIRONMENT
    threads: HALF_THE_CORES
    resources:
        mem_mb=memory(3000),
    params:
        covariates=RISK["covariates"],
        genome_build=sources.genome_build,
        code=fingerprint("associate_trait", "risk"),
    script:
        "../../scripts/associate_trait.py"


rule fit_risk:
    """Fit a score, and measure it in the test people."""
    input:
        **PHENOTYPES,
        fitted=rules.prepare_risk.output.fitted,
        test=rules.prepare_risk.output.test,
        seed=SEED,
    output:
        scoring_file=f"{RESULTS}/risk/{{trait}}/{{method}}.txt.gz",
        predictions=f"{RESULTS}/risk/{{trait}}/{{method}}.predictions.tsv",
        tables=directory(f"{RESULTS}/tables/risk/{{trait}}/{{method}}"),
    log:
        log_of("fit_risk/{trait}/{method}"),
    benchmark:
        benchmark_of("fit_risk/{trait}/{method}")
    wildcard_constraints:
        trait=any_of(plan.traits),
        method=any_of(SCORED),
    conda:
        ENVIRONMENT
    threads: HALF_THE_CORES
    resources:
        mem_mb=memory(3000),
    params:
        covariates=RISK["covariates"],
        device=RISK["device"],
        genome_build=sources.genome_build,
        code=fingerprint("fit_risk", "risk"),
    script:
        "../../scripts/fit_risk.py"


# A network is no sum of weights, so it has no scoring file.
use rule fit_risk as fit_risk_network with:
    output:
        predictions=f"{RESULTS}/risk/{{trait}}/{{method}}.predictions.tsv",
        tables=directory(f"{RESULTS}/tables/risk/{{trait}}/{{method}}"),
    wildcard_constraints:
        trait=any_of(plan.traits),
        method=NETWORK,


RISK_TABLES = [
    *collect(f"{RESULTS}/tables/association/{{trait}}", trait=plan.traits),
    *collect(
        f"{RESULTS}/tables/risk/{{trait}}/{{method}}", trait=plan.traits, method=RISK["methods"]
    ),
]


use rule collect_metrics as collect_accuracy with:
    input:
        tables=RISK_TABLES,
    output:
        accuracy=f"{RESULTS}/risk/accuracy.tsv",
    log:
        log_of("collect_accuracy"),
    benchmark:
        benchmark_of("collect_accuracy")


rule score_cohort:
    """Apply the scores to another cohort."""
    input:
        store=rules.read_scored_cohort.output.store,
        scoring_files=collect(
            f"{RESULTS}/risk/{{trait}}/{{method}}.txt.gz", trait=plan.traits, method=SCORED
        ),
    output:
        scores=f"{RESULTS}/risk/applied.tsv",
        alignment=f"{RESULTS}/risk/applied_alignment.tsv",
    log:
        log_of("score_cohort"),
    benchmark:
        benchmark_of("score_cohort")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        scores=lambda wildcards: [
            {"trait": unquote(trait), "method": method}
            for trait in plan.traits
            for method in SCORED
        ],
        code=fingerprint("score_cohort", "risk"),
    script:
        "../../scripts/score_cohort.py"


rule study_replicate:
    """Run the L0 simulation study on one seed."""
    input:
        seed=SEED,
    output:
        tables=directory(f"{RESULTS}/tables/l0_benchmark/{{replicate}}"),
    log:
        log_of("study_replicate/{replicate}"),
    benchmark:
        benchmark_of("study_replicate/{replicate}")
    wildcard_constraints:
        replicate=r"\d+",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        study={key: value for key, value in plan.config["l0_benchmark"].items() if key != "seeds"},
        code=fingerprint("study_replicate", "risk"),
    script:
        "../../scripts/study_replicate.py"


STUDY_TABLES = collect(
    rules.study_replicate.output.tables,
    replicate=range(1, plan.config["l0_benchmark"]["seeds"] + 1),
)


use rule collect_metrics as collect_study with:
    input:
        tables=STUDY_TABLES,
    output:
        l0_results=f"{RESULTS}/l0_benchmark/results.tsv",
    log:
        log_of("collect_study"),
    benchmark:
        benchmark_of("collect_study")
