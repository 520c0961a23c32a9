"""Attacks on what would be released, and the decision whether to release it."""
