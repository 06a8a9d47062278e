"""Generators for the `cf` dialect."""
