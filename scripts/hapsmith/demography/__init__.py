"""Population size through time, by ABC and by neural networks (Sanchez et al. 2021)."""
