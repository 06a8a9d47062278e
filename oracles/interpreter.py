"""The reference interpreter: evaluates terms with numpy, on a whole batch of arguments at once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldcheck.terms.term import CONSTANT, UNKNOWN, Symbol, Term

Column = NDArray[Any]
"""A term's value in each row of a batch. A column of one entry holds for all rows."""


def column(values: Sequence[int], width: int) -> Column:
    return np.array(values, dtype=np.uint64 if width <= 64 else object)


def evaluate(order: Sequence[Term], proposed: Callable[[Term], Column]) -> dict[Term, Column]:
    """The column of each term of `order`, in which operands come first.

    `proposed` gives each unknown's column. It is overruled in rows where the same function was
    already applied to equal operands, so that every row describes true functions.
    """
    values: dict[Term, Column] = {}
    applied: dict[Symbol, tuple[list[Term], list[Term]]] = {}
    for term in order:
        op = term.op
        if op is CONSTANT:
            value = column([term.value], term.width)
        elif op is UNKNOWN:
            value = proposed(term)
            if term.args:
                fixed, moving = applied.setdefault(term.value, ([], []))
                is_fixed = all(arg.op is CONSTANT for arg in term.args)
                for earlier in moving if is_fixed else fixed + moving:
                    again = _same_operands(term, earlier, values)
                    if again is not None:
                        value = np.where(again, values[earlier], value)
                (fixed if is_fixed else moving).append(term)
        else:
            args = [values[arg] for arg in term.args]
            if term.width > 64 or max([arg.width for arg in term.args]) > 64:
                args = [arg.astype(object) for arg in args]
            value = op.compute(term, *args).astype(
                np.uint64 if term.width <= 64 else object, copy=False
            )
        values[term] = value
    return values


def _same_operands(first: Term, second: Term, values: dict[Term, Column]) -> Column | None:
    """The rows in which two applications have equal operands; `None` if there can be none."""
    pairs = [(a, b) for a, b in zip(first.args, second.args, strict=True) if a is not b]
    if any(a.op is b.op is CONSTANT and a.value != b.value for a, b in pairs):
        return None
    again: Column = np.ones(1, dtype=bool)
    for a, b in pairs:
        again = again & (values[a] == values[b])
    return again


def entry(values: Column, row: int) -> int:
    return int(values[row if len(values) > 1 else 0])
