# Snakemake applies this profile by itself, as it lies beside the Snakefile.
# `code` is left out: it goes by file dates, so a reinstall would retrain every model.
# Each rule has a hash of its code among its params instead.
rerun-triggers: [mtime, params, input, software-env]
rerun-incomplete: true
