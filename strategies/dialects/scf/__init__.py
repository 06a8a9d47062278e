"""Generators for the `scf` dialect."""
