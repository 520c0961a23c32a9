"""Genetic risk scores: sparse solvers, baselines, association and scoring files."""

NETWORK = "hard-concrete-network"
METHODS = ("l0", "hard-concrete", NETWORK, "garrote", "lasso", "ridge", "clumping")
