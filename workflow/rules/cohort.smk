rule keep_seed:
    """Draw the run's seed once, or take the config's."""
    output:
        seed=SEED,
    log:
        log_of("keep_seed"),
    benchmark:
        benchmark_of("keep_seed")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
    params:
        seed=plan.config["seed"],
    script:
        "../../scripts/keep_seed.py"


rule simulate_cohort:
    """Simulate the demo cohort."""
    input:
        seed=SEED,
    output:
        genotypes=f"{RESULTS}/simulated/genotypes.vcf.gz",
        index=f"{RESULTS}/simulated/genotypes.vcf.gz.tbi",
        samples=f"{RESULTS}/simulated/samples.tsv",
        phenotypes=f"{RESULTS}/simulated/phenotypes.tsv",
    log:
        log_of("simulate_cohort"),
    benchmark:
        benchmark_of("simulate_cohort")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        simulation=plan.config["simulation"],
        code=fingerprint("simulate_cohort", "cohort"),
    script:
        "../../scripts/simulate_cohort.py"


if plan.cohort.sheet:

    rule fetch_sheet:
        """Download a public cohort's sample sheet."""
        output:
            samples=plan.cohort.sheet.path,
        log:
            log_of("fetch_sheet"),
        benchmark:
            benchmark_of("fetch_sheet")
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(500),
        params:
            url=plan.cohort.sheet.url,
        script:
            "../../scripts/fetch_sheet.py"


if plan.cohort.genotypes:

    rule fetch_genotypes:
        """Download the regions and people asked for."""
        input:
            **files_in(plan.cohort.files, ("samples",)),
        output:
            genotypes=plan.cohort.genotypes.path,
        log:
            log_of("fetch_genotypes"),
        benchmark:
            benchmark_of("fetch_genotypes")
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(1000),
        params:
            url=lambda wildcards: plan.cohort.genotypes.url,
            region=plan.config["cohort"]["region"],
            populations=plan.config["cohort"]["populations"],
        script:
            "../../scripts/fetch_genotypes.py"


rule read_cohort:
    """Read the cohort's files, and count what is dropped."""
    input:
        **plan.cohort.files,
        companions=plan.cohort.companions,
    output:
        store=directory(f"{RESULTS}/cohort/store"),
        summary=f"{RESULTS}/cohort/summary.tsv",
        sites=f"{RESULTS}/cohort/sites.tsv",
    log:
        log_of("read_cohort"),
    benchmark:
        benchmark_of("read_cohort")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        options=plan.cohort.options,
        code=fingerprint("read_cohort", "cohort"),
    script:
        "../../scripts/read_cohort.py"


rule split_cohort:
    """Split people and families into sets."""
    input:
        **files_in(plan.config["cohort"], ("test_samples",)),
        store=rules.read_cohort.output.store,
        seed=SEED,
    output:
        split=f"{RESULTS}/cohort/split.tsv",
        families=f"{RESULTS}/cohort/families.tsv",
    log:
        log_of("split_cohort"),
    benchmark:
        benchmark_of("split_cohort")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000),
    params:
        shares=plan.config["split"],
        code=fingerprint("split_cohort", "cohort"),
    script:
        "../../scripts/split_cohort.py"


rule separate_sets:
    """Store each set's haplotypes apart."""
    input:
        store=rules.read_cohort.output.store,
        split=rules.split_cohort.output.split,
        families=rules.split_cohort.output.families,
    output:
        **{name: directory(path) for name, path in SETS.items()},
    log:
        log_of("separate_sets"),
    benchmark:
        benchmark_of("separate_sets")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        code=fingerprint("separate_sets", "cohort"),
    script:
        "../../scripts/separate_sets.py"
