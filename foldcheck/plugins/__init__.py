"""Declarations of downstream dialects, loaded as any other package's plugins are."""
