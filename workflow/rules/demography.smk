DEMOGRAPHY = plan.config["demography"]
SHARD = f"{RESULTS}/demography/simulations/{{shard}}"
SHARDS = collect(SHARD, shard=range(DEMOGRAPHY["shards"]))


rule simulate_histories:
    """Simulate a shard of scenarios. More shards leave the earlier ones as they are."""
    input:
        seed=SEED,
        checked=ancient(rules.check_inputs.output.checked),
    output:
        shard=directory(SHARD),
    log:
        log_of("simulate_histories/{shard}"),
    benchmark:
        benchmark_of("simulate_histories/{shard}")
    wildcard_constraints:
        shard=r"\d+|named",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        task=DEMOGRAPHY["task"],
        scenarios=DEMOGRAPHY["scenarios_per_shard"],
        code=fingerprint(
            "simulate_histories",
            "demography/histories.py",
            "demography/simulations.py",
            "demography/summaries.py",
        ),
    script:
        "../../scripts/simulate_histories.py"


rule train_demography_network:
    """Train SPIDNA."""
    input:
        shards=SHARDS,
        seed=SEED,
    output:
        network=directory(f"{RESULTS}/demography/spidna"),
    log:
        log_of("train_demography_network"),
    benchmark:
        benchmark_of("train_demography_network")
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        mem_mb=memory(4000),
    params:
        spidna=DEMOGRAPHY["spidna"],
        code=fingerprint("train_demography_network", "demography/networks.py"),
    script:
        "../../scripts/train_demography_network.py"


rule fit_demography:
    """Fit and calibrate every method, and measure them on held-out simulations."""
    input:
        shards=SHARDS,
        named=collect(SHARD, shard="named")[0],
        network=rules.train_demography_network.output.network,
        seed=SEED,
    output:
        model=directory(f"{RESULTS}/demography/model"),
        accuracy=f"{RESULTS}/demography/accuracy.tsv",
        accuracy_by_window=f"{RESULTS}/demography/accuracy_by_window.tsv",
        tables=directory(f"{RESULTS}/tables/named-histories"),
    log:
        log_of("fit_demography"),
    benchmark:
        benchmark_of("fit_demography")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(4000),
    params:
        task=DEMOGRAPHY["task"],
        code=fingerprint("fit_demography", "demography"),
    script:
        "../../scripts/fit_demography.py"


rule infer_history:
    """Infer a population's size through time, from real and from artificial genomes."""
    input:
        model=rules.fit_demography.output.model,
        train=SETS["train"],
        artificial=candidates_of(plan.listed),
        seed=SEED,
    output:
        history=f"{RESULTS}/demography/history.tsv",
        demes=f"{RESULTS}/demography/history.demes.yaml",
        outcomes=f"{RESULTS}/demography/outcomes.tsv",
        tables=directory(f"{RESULTS}/tables/history"),
    log:
        log_of("infer_history"),
    benchmark:
        benchmark_of("infer_history")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3000),
    params:
        population=DEMOGRAPHY["population"],
        models=lambda wildcards: list(map(unquote, plan.listed)),
        code=fingerprint("infer_history", "demography"),
    script:
        "../../scripts/infer_history.py"
