"""Generators for the `memref` dialect."""
