"""Branches, loops and graphs of blocks."""
