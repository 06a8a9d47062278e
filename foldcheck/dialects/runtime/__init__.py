"""Helpers that the meanings of any dialect call."""
