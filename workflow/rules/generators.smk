rule check_inputs:
    """Find mistakes in what later jobs read, before any training."""
    input:
        **PHENOTYPES,
        **given(files_in(plan.config["uses"], ("array_sites",))),
        **PUBLIC_SITES,
        train=SETS["train"],
        split=rules.split_cohort.output.split,
        lists=given(plan.training_lists),
        others=[
            *collect(GENOMES["store"], model=plan.external),
            *([REFERENCE] if sources.reference else []),
            *SCORED_COHORT,
        ],
    output:
        checked=f"{RESULTS}/cohort/inputs.checked",
    log:
        log_of("check_inputs"),
    benchmark:
        benchmark_of("check_inputs")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        traits=traits_of,
        learned=[model["trait"] for model in plan.models.values() if model.get("trait")],
        populations=plan.requested_populations,
        beagle=plan.config["uses"]["imputer"] == "beagle" and plan.config["beagle"],
    script:
        "../../scripts/check_inputs.py"


rule outline_model:
    """Work out what all the chunks of a long model share."""
    input:
        train=SETS["train"],
        validation=SETS["validation"],
        seed=SEED,
        checked=ancient(rules.check_inputs.output.checked),
    output:
        parts=directory(f"{RESULTS}/chunks/{{model}}/outline"),
    log:
        log_of("outline_model/{model}"),
    benchmark:
        benchmark_of("outline_model/{model}")
    wildcard_constraints:
        model=any_of(plan.trained),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        kind=kind_of,
        options=options_of,
        secret=lambda wildcards: plan.secret,
        code=fingerprint("fit_model_part", "generators"),
    script:
        "../../scripts/fit_model_part.py"


use rule outline_model as fit_chunks with:
    input:
        train=SETS["train"],
        validation=SETS["validation"],
        seed=SEED,
        outline=rules.outline_model.output.parts,
    output:
        parts=directory(f"{RESULTS}/chunks/{{model}}/{{share}}"),
    log:
        log_of("fit_chunks/{model}/{share}"),
    benchmark:
        benchmark_of("fit_chunks/{model}/{share}")
    wildcard_constraints:
        model=any_of(plan.of_kind("forest")),
        share=r"\d+-of-\d+",
    threads: fitting_threads


use rule fit_chunks as train_chunks with:
    wildcard_constraints:
        model=any_of(plan.of_kind(*NEURAL)),
        share=r"\d+-of-\d+",


rule fit_model:
    """Fit a generator. It never sees the test people."""
    input:
        unpack(learned_trait),
        train=SETS["train"],
        validation=SETS["validation"],
        seed=SEED,
        parts=parts_of,
        checked=ancient(rules.check_inputs.output.checked),
    output:
        model=directory(MODEL),
        tables=directory(FIT_TABLES),
    log:
        log_of("fit_model/{model}"),
    benchmark:
        benchmark_of("fit_model/{model}")
    wildcard_constraints:
        model=any_of([model for model in plan.trained if model not in plan.of_kind(*NEURAL)]),
    conda:
        ENVIRONMENT
    threads: fitting_threads
    resources:
        mem_mb=memory(3000),
    params:
        kind=kind_of,
        options=options_of,
        secret=lambda wildcards: plan.secret,
        code=fingerprint("fit_model", "generators"),
    script:
        "../../scripts/fit_model.py"


# A rule of its own, so that a profile can send it to a GPU.
use rule fit_model as train_network with:
    wildcard_constraints:
        model=any_of(plan.of_kind(*NEURAL)),


rule sample_genomes:
    """Draw artificial people."""
    input:
        model=MODEL,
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
        options=options_of,
        people=people_of,
        secret=lambda wildcards: plan.secret,
        code=fingerprint("sample_genomes", "generators", "cohort"),
    script:
        "../../scripts/sample_genomes.py"


rule import_genomes:
    """Bring in genomes that another tool made."""
    input:
        unpack(lambda wildcards: given(files_in(options_of(wildcards)))),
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


rule export_pgen:
    """Write a model's genomes for PLINK 2."""
    input:
        artificial=GENOMES["store"],
    output:
        **{suffix: f"{RESULTS}/genomes/{{model}}.{suffix}" for suffix in ("pgen", "pvar", "psam")},
    log:
        log_of("export_pgen/{model}"),
    benchmark:
        benchmark_of("export_pgen/{model}")
    wildcard_constraints:
        model=any_of(list(plan.models)),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        code=fingerprint("export_genomes", "cohort"),
    script:
        "../../scripts/export_genomes.py"


use rule export_pgen as export_hapt with:
    output:
        hapt=f"{RESULTS}/genomes/{{model}}.hapt.gz",
        legend=f"{RESULTS}/genomes/{{model}}.legend",
    log:
        log_of("export_hapt/{model}"),
    benchmark:
        benchmark_of("export_hapt/{model}")
