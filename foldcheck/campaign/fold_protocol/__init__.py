"""`foldcheck protocol`: scripted ops, and probes through a whole pass."""
