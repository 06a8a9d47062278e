"""Computations on shapes. An invalid size or shape is poison."""
