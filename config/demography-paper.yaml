# The scale of Sanchez et al. 2021, for a cluster with a GPU. Add your own cohort, with 200 Mb or more.
name: demography-paper
demography:
  task: {segments: 100}
  shards: 1000
  scenarios_per_shard: 25
  spidna: {filters: 50, steps: 500000}
