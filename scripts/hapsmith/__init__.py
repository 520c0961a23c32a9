"""Artificial genomes from a private cohort, with evidence of how faithful and how safe they are."""

__version__ = "0.1.0"
