"""A module or package for each built-in dialect, with the generators of its ops."""
