"""Generators for the `tensor` dialect."""
