# The full simulation study. Run it with the target l0_benchmark.
name: l0_benchmark
seed: 1
l0_benchmark:
  sites: 10000
  people: [500, 1000, 2000, 5000, 10000]
  seeds: 10
  methods: [l0, hard-concrete, garrote, lasso, ridge, clumping]
