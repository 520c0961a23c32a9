"""Attacks on a release, and measures of how well they do. `release` judges the result."""
