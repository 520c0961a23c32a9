DEMOGRAPHY = plan.config["demography"]
SHARD = f"{RESULTS}/demography/simulations/{{shard}}"
SHARDS = collect(SHARD, shard=range(DEMOGRAPHY["shards"]))


rule simulate_histories:
    """Simulate a shard of scenarios. More shards leave the earlier ones as they are."""
    input:
        seed=SEED,
        checked=ancient(rules.check_inputs.output.checked),
    output:
        folder=directory(SHARD),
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
        **step("scenarios:simulate_histories"),
        task=DEMOGRAPHY["task"],
        scenarios=DEMOGRAPHY["scenarios_per_shard"],
    script:
        "../../scripts/run_step.py"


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
        **step("demography:train_demography_network"),
        spidna=DEMOGRAPHY["spidna"],
    script:
        "../../scripts/run_step.py"


rule fit_demography:
    """Fit and calibrate every method, and measure them on held-out simulations."""
    input:
        shards=SHARDS,
        named=collect(SHARD, shard="named"),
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
        **step("demography:fit_demography"),
        task=DEMOGRAPHY["task"],
    script:
        "../../scripts/run_step.py"


rule infer_history:
    """Infer a population's size through time, from real and from artificial genomes."""
    input:
        model=rules.fit_demography.output.model,
        train=TRAIN,
        artificial=list(map(measured, lineup.listed)),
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
        **step("demography:infer_history"),
        population=lambda wildcards: DEMOGRAPHY["population"],
        names=lambda wildcards: [lineup.models[model]["name"] for model in lineup.listed],
    script:
        "../../scripts/run_step.py"
