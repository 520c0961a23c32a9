# Do artificial African genomes improve imputation from a European panel?
name: 1000g-imputation
cohort:
  genotypes: 1000g-phase3
  region: 15:27379578-29625035
  populations: [AFR]
  min_maf: 0.002
  sites: 10000
reference:
  genotypes: 1000g-phase3
  populations: [EUR]
