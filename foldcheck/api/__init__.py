"""The Python twins of the commands, one to a module."""
