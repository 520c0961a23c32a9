rule fit_model:
    """Fit a generator. It never sees the test people."""
    input:
        unpack(learned_trait),
        train=SETS["train"],
        validation=SETS["validation"],
        seed=SEED,
    output:
        model=directory(f"{RESULTS}/models/{{model}}"),
        tables=directory(f"{RESULTS}/tables/fit/{{model}}"),
    log:
        log_of("fit_model/{model}"),
    benchmark:
        benchmark_of("fit_model/{model}")
    wildcard_constraints:
        model=any_of(plan.trained),
    conda:
        ENVIRONMENT
    threads: fitting_threads
    resources:
        mem_mb=memory(3000),
    params:
        kind=kind_of,
        options=options_of,
        code=fingerprint("fit_model", "generators"),
    script:
        "../../scripts/fit_model.py"


rule sample_genomes:
    """Draw artificial people."""
    input:
        model=rules.fit_model.output.model,
        train=SETS["train"],
        seed=SEED,
    output:
        vcf=GENOMES["vcf"],
        index=GENOMES["index"],
        store=directory(GENOMES["store"]),
        samples=f"{RESULTS}/genomes/{{model}}.samples.tsv",
    log:
        log_of("sample_genomes/{model}"),
    benchmark:
        benchmark_of("sample_genomes/{model}")
    wildcard_constraints:
        model=any_of(plan.trained),
    conda:
        ENVIRONMENT
    threads: fitting_threads
    resources:
        mem_mb=memory(3000),
    params:
        kind=kind_of,
        people=people_of,
        code=fingerprint("sample_genomes", "generators", "cohort"),
    script:
        "../../scripts/sample_genomes.py"


rule import_genomes:
    """Bring in genomes that another tool made."""
    input:
        unpack(lambda wildcards: files_in(options_of(wildcards))),
        train=SETS["train"],
    output:
        vcf=GENOMES["vcf"],
        index=GENOMES["index"],
        store=directory(GENOMES["store"]),
    log:
        log_of("import_genomes/{model}"),
    benchmark:
        benchmark_of("import_genomes/{model}")
    wildcard_constraints:
        model=any_of(plan.external),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        code=fingerprint("import_genomes", "cohort"),
    script:
        "../../scripts/import_genomes.py"
