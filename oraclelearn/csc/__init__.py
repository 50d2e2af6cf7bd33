"""The constructions of Decatur, Goldreich and Ron, "Computational Sample Complexity"."""
