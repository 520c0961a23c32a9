"""A typed function for each rule.

A step names what it needs of its rule's inputs, outputs, params and wildcards, and of `seeds`,
`threads`, `memory_mb`, `progress`, `results` and `checksums`. It returns its outputs by name, or
writes to those that it asked for as paths. `pipeline.arguments` does the loading and saving.
"""
