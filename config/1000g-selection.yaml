# The scan of Yelmen et al. 2021 over chromosome 15, with Europeans in the Estonians' place.
name: 1000g-selection
cohort:
  genotypes: 1000g-phase3
  region: 15
  populations: [EUR]
  min_maf: 0.05
  sites: 3348
reference:
  genotypes: 1000g-phase3
  populations: [YRI, JPT]
uses:
  outgroups: [YRI, JPT]
