"""Generators for the `llvm` dialect."""
