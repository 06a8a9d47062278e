"""Runs a function on concrete data of working size, by the same meanings that a proof reads.

Outside loops, a meaning is given constants and so computes constants. A loop, or an op on a large
shape, is staged instead: its meanings run once on variables, and the terms that they build are
compiled to numpy calls that take many iterations at a time.
"""
