"""Generators that are never released, and give every figure its scale."""
