# The HERC2 region of chromosome 15 in all 2,504 people of 1000 Genomes phase 3 (GRCh37).
name: 1000g
cohort:
  genotypes: 1000g-phase3
  region: 15:27379578-29625035
  sites: 10000
