"""Checks of artificial genomes: cohorts in, tidy tables out."""
