"""Statistics that several stages need, each written once. Arrays in, arrays out."""
