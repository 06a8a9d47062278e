"""Folds, patterns and planted faults. Every module here is loaded: see `rules.py`."""
