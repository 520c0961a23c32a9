"""The `hapsmith` command: Snakemake on the packaged workflow, with help and output of its own."""
