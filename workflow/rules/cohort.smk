rule open_run:
    """Refuse a different cohort, and clear away what no longer belongs to the inputs."""
    output:
        update(OPENED),
    log:
        log_of("open_run"),
    benchmark:
        benchmark_of("open_run")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000),
    params:
        # The journal says when this runs. Snakemake does not track params that take `input`.
        run=lambda wildcards, input: {
            "stale": sorted(freshness.stale),
            "cohort": plan.config["cohort"],
            "identity": sources.identity,
        },
        secret=lambda wildcards, input: plan.secret,
    script:
        "../../scripts/open_run.py"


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
        reference_genotypes=f"{RESULTS}/simulated/reference/genotypes.vcf.gz",
        reference_index=f"{RESULTS}/simulated/reference/genotypes.vcf.gz.tbi",
        reference_samples=f"{RESULTS}/simulated/reference/samples.tsv",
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


for role, sheet in sources.sheets_to_fetch.items():

    rule:
        """Download a public cohort's sample sheet."""
        name:
            f"fetch_{role}_sheet"
        output:
            samples=sheet.path,
        log:
            log_of(f"fetch_{role}_sheet"),
        benchmark:
            benchmark_of(f"fetch_{role}_sheet")
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(500),
        params:
            url=sheet.url,
        script:
            "../../scripts/fetch_sheet.py"


for role, source in sources.to_fetch.items():

    rule:
        """Download the regions and people asked for."""
        name:
            f"fetch_{role}"
        input:
            **given(files_in(source.files, ("samples",))),
        output:
            genotypes=source.genotypes.path,
        log:
            log_of(f"fetch_{role}"),
        benchmark:
            benchmark_of(f"fetch_{role}")
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(1000),
        params:
            url=lambda wildcards, url=source.genotypes.url: url,
            region=source.options["region"],
            populations=source.options["populations"],
        script:
            "../../scripts/fetch_genotypes.py"


rule read_cohort:
    """Read the cohort's files, and count what is dropped."""
    input:
        **given(sources.cohort.files),
        companions=given(sources.cohort.companions),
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
        options=sources.cohort.options,
        code=fingerprint("read_cohort", "cohort"),
    script:
        "../../scripts/read_cohort.py"


if sources.reference:

    rule read_reference:
        """Read the public reference, at the cohort's sites and without its people."""
        input:
            **given(sources.reference.files),
            companions=given(sources.reference.companions),
            cohort=rules.read_cohort.output.store,
        output:
            store=directory(REFERENCE),
        log:
            log_of("read_reference"),
        benchmark:
            benchmark_of("read_reference")
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(3000),
        params:
            options=sources.reference.options,
            outgroups=plan.config["uses"]["outgroups"],
            code=fingerprint("read_reference", "cohort"),
        script:
            "../../scripts/read_reference.py"


rule phase_cohort:
    """Phase everyone together, with Beagle."""
    input:
        store=rules.read_cohort.output.store,
        seed=SEED,
    output:
        store=directory(f"{RESULTS}/cohort/phased"),
    log:
        log_of("phase_cohort"),
    benchmark:
        benchmark_of("phase_cohort")
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        mem_mb=memory(4000),
    params:
        beagle=plan.config["beagle"],
        code=fingerprint("phase_cohort", "cohort"),
    script:
        "../../scripts/phase_cohort.py"


rule split_cohort:
    """Split people and families into sets."""
    input:
        **given(files_in(plan.config["cohort"], ("test_samples",))),
        store=rules.read_cohort.output.store,
        seed=SEED,
    output:
        split=f"{RESULTS}/cohort/split.tsv",
        families=f"{RESULTS}/cohort/families.tsv",
        relatives=f"{RESULTS}/cohort/relatives.tsv",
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
        store=(
            rules.phase_cohort if plan.config["cohort"]["phase"] else rules.read_cohort
        ).output.store,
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
