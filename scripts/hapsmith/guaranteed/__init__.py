"""The guaranteed generator: a public panel's haplotypes, moved by noisy sums over the donors."""
