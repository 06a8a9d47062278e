"""Looks up a long list of constants at an unknown position, in one term."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from foldcheck.ir import Element
from foldcheck.terms.term import Primitive, Term, node

LONG = 1024
"""Past this many entries, a tree of selections costs more than a solver gains from it."""


class _Table:
    def __init__(self, elements: tuple[Element, ...], part: int, width: int) -> None:
        mask = (1 << width) - 1
        self.entries = [(x[part] if isinstance(x, tuple) else x) & mask for x in elements]
        self.width = width

    @cached_property
    def column(self) -> Any:
        import numpy as np

        return np.array(self.entries, dtype=np.uint64 if self.width <= 64 else object)


def _entry(term: Term, number: Any) -> Any:
    entries = term.value.entries
    if isinstance(number, int):
        return entries[min(number, len(entries) - 1)]
    return term.value.column[number.clip(max=len(entries) - 1).astype("int64")]


LOOKUP = Primitive("lookup", _entry, None)
_tables: WeakValueDictionary[Hashable, _Table] = WeakValueDictionary()
"""Equal constants are one table for as long as a term holds it."""


def lookup(elements: tuple[Element, ...], part: int, width: int, number: Term) -> Term:
    """One part of `elements[number]`, and of the last element where `number` is out of range."""
    key, last = (elements, part, width), len(elements) - 1
    if (table := _tables.get(key)) is None:
        table = _tables[key] = _Table(*key)
    return node(LOOKUP, (number.ult(last).select(number, number.lift(last)),), width, table)
