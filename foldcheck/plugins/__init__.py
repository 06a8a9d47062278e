"""Declarations of downstream dialects, which this package offers as any other package could."""
