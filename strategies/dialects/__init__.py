"""The generators of built-in ops: a module or package for each dialect that needs any."""
