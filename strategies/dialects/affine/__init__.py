"""Generators for the `affine` dialect."""
