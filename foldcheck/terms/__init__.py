"""The small language that meanings are written in: bits, booleans, poison and choices."""

# `term` comes first: it loads the modules that build terms.
from foldcheck.terms.term import FALSE, TRUE, Primitive, Symbol, Term, constant, forget, unknown

# isort: split
from foldcheck.terms.data import Datum, Lane
from foldcheck.terms.integers import Int
from foldcheck.terms.logic import all_of, any_of
from foldcheck.terms.shaped import Position, Shaped

__all__ = [
    "FALSE",
    "TRUE",
    "Datum",
    "Int",
    "Lane",
    "Position",
    "Primitive",
    "Shaped",
    "Symbol",
    "Term",
    "all_of",
    "any_of",
    "constant",
    "forget",
    "unknown",
]
