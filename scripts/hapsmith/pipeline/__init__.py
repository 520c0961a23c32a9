"""What the Snakefile and its adapters need, kept here so that it can be tested."""
