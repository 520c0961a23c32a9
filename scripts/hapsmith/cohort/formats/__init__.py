"""A reader for each genotype format, and what they share."""
