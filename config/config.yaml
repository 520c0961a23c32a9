# The defaults. Your own config needs only what differs; config/README.md explains each key.
name: demo
seed: null
cohort:
  genotypes: simulated
  legend: null
  samples: null
  populations: null
  region: null
  sites: null
  genetic_map: null
  test_samples: null
  mirror: null
simulation:
  people: 3000
  length: 600000
split:
  validation: 0.2
  test: 0.2
artificial_people: null
release:
  public_sites: null
models: [forest, rbm, gan]
