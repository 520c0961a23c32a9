"""What artificial genomes are used for."""
