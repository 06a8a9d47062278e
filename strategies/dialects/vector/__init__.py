"""Generators for the `vector` dialect."""
