# Every step in miniature: a test of the installation, not of the models.
name: smoke
simulation: {people: 200, length: 100000}
models:
  - {kind: forest, min_count: 6}
  - {kind: rbm, updates: 60, checkpoints: 3, hidden_units: 32, gibbs_steps: 10}
  - {kind: gan, updates: 60, checkpoints: 3}
risk: {methods: [l0]}
l0_benchmark: {sites: 1000, people: [100, 200], seeds: 1, methods: [l0, lasso], settings: [sparse]}
include: [l0_benchmark, demography]
demography:
  population: SOUTH
  task: {haplotypes: 20, segments: 2, segment_length: 45000, snps: 16}
  shards: 1
  scenarios_per_shard: 200
  spidna: {filters: 4, steps: 20}
