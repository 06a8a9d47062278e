"""The small language that meanings are written in: bits, booleans, poison and choices."""

# These give `Term`'s operators their rules.
from foldcheck.terms import arithmetic, bits, comparisons, logic  # noqa: F401
from foldcheck.terms.data import Datum, Lane
from foldcheck.terms.integers import Int
from foldcheck.terms.logic import all_of, any_of
from foldcheck.terms.shaped import Position, Shaped
from foldcheck.terms.term import FALSE, TRUE, Primitive, Symbol, Term, constant, forget, unknown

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
