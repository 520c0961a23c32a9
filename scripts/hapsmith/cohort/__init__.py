"""People, their sites and their alleles, and the files that these come from and go to."""
