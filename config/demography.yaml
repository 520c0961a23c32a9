# Demographic inference on a laptop. Run it with the target demography.
# The cohort is simulated: SOUTH has 12,000 people, and had 10,000 until 2,500 generations ago.
name: demography
simulation: {people: 400, length: 10000000}
models:
  - {name: forest-open, kind: forest, min_count: 0}
  - {kind: forest, min_count: 20}
demography:
  population: SOUTH
