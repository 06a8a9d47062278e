"""Looks for arguments that show a difference: the interpreter, samples and witnesses."""
