"""What an unknown depends on through its name, and not through its operands.

The choice of one lane of a large tensor has the position in its name, and the result of a pure op
has the vectors that it was given. Whatever substitutes or quantifies a variable misses it there.
"""

from collections.abc import Hashable, Iterable, Iterator

from foldcheck.terms import Symbol, Term
from foldcheck.terms.term import UNKNOWN, ordered


def symbols_in(terms: Iterable[Term]) -> set[Symbol]:
    return {term.value for term in ordered(terms) if term.op is UNKNOWN}


def hidden_in(symbols: Iterable[Symbol]) -> set[Symbol]:
    """The unknowns that stand in the names of these, directly or not."""
    found: set[Symbol] = set()
    while symbols := symbols_in(terms_in(tuple([each.name for each in symbols]))) - found:
        found |= symbols
    return found


def terms_in(name: Hashable) -> Iterator[Term]:
    if isinstance(name, Term):
        yield name
    for part in name if isinstance(name, tuple) else ():
        yield from terms_in(part)
