"""Generators for the `linalg` dialect."""
