"""Compares what is computed from long constants, by evaluating it at every position.

To a solver such a constant is an unknown function. Here two terms that agree at all but a few
positions become one term, with those positions spelled out. The formula keeps its meaning.
"""

import math
from collections.abc import Sequence

import numpy as np

from foldcheck.oracles.prove.evaluation import Column, cells_per_row, evaluate
from foldcheck.terms import Symbol, Term, all_of, constant, unknown
from foldcheck.terms.arithmetic import PRODUCT, SUM, linear
from foldcheck.terms.comparisons import SELECT
from foldcheck.terms.logic import AND, OR, XOR
from foldcheck.terms.tables import LOOKUP
from foldcheck.terms.term import UNKNOWN, ordered, rebuilt, substitute

_MAX_ROWS = 1 << 21
_ROWS_PER_BATCH = 1 << 15
_FEW_EXCEPTIONS = 64
_Axes = frozenset[Term]
"""Terms with few values, which together decide the value of another."""


def with_constants_compared(order: Sequence[Term], cells: int) -> Term:
    """The last term of `order`. At most about `cells` values are computed."""
    formula = order[-1]
    if not any(term.op is LOOKUP for term in order):
        return formula
    axes = _axes_by_term(order)
    grids = dict.fromkeys([axes[term] for term in order if term.op is LOOKUP])
    for grid in grids:
        if not any(grid < other for other in grids):
            formula = _compared(formula, grid, cells // len(grids))
    return formula


def _rows(axes: _Axes) -> int:
    return math.prod([axis.maximum + 1 for axis in axes])


def _axes_by_term(order: Sequence[Term]) -> dict[Term, _Axes]:
    found: dict[Term, _Axes] = {}
    for term in order:
        axes = None
        if term.op is UNKNOWN:
            axes = frozenset([term]) if term.value.role == "lane" else None
        elif all(arg in found for arg in term.args):
            axes = frozenset().union(*[found[arg] for arg in term.args])
            # A position that is clamped into its shape would repeat the first one many times.
            if term.op is SELECT and term.args[2].known == 0 and term.args[1].args == (*axes,):
                axes = frozenset([term])
        if axes is not None and _rows(axes) <= _MAX_ROWS:
            found[term] = axes
        elif term.op is LOOKUP:
            found[term] = frozenset(term.args)
    return found


def _part(term: Term, decided: set[Term]) -> Term | None:
    """What the decided operands of a sum, or of its like, come to."""
    if term.op is SUM:
        parts = [(n, x) for n, x in zip(term.value[0], term.args, strict=True) if x in decided]
        return linear(parts, term.value[1], term.width) if parts else None
    if term.op in (PRODUCT, AND, OR, XOR) and (args := [x for x in term.args if x in decided]):
        return term.op.rebuild(term, *args)
    return None


def _with_part(term: Term, decided: set[Term], new: dict[Term, Term], part: Term) -> Term:
    if term.op is not SUM:
        return term.op.rebuild(term, part, *[new[x] for x in term.args if x not in decided])
    rest = [(n, new[x]) for n, x in zip(term.value[0], term.args, strict=True) if x not in decided]
    return linear([(1, part), *rest], 0, term.width)


def _compared(formula: Term, grid: _Axes, cells: int) -> Term:
    order, decided = ordered([formula]), set(grid)
    for term in order:
        if term.op is not UNKNOWN and decided.issuperset(term.args):
            decided.add(term)
    parts: dict[Term, Term] = {}
    ends = [formula] if formula in decided else []
    for term in order:
        if term not in decided and (part := _part(term, decided)) is not None:
            parts[term] = part
            ends.append(part)
        elif term not in decided:
            ends += [arg for arg in term.args if arg in decided]
    axes = sorted(grid, key=lambda axis: axis.serial)
    merged = _merged([end for end in dict.fromkeys(ends) if end.known is None], axes, cells)
    new: dict[Term, Term] = {}
    for term in order:
        if term in decided:
            new[term] = merged.get(term, term)
        elif term in parts:
            new[term] = _with_part(term, decided, new, merged.get(parts[term], parts[term]))
        else:
            new[term] = rebuilt(term, new)
    return new[formula]


def _merged(terms: Sequence[Term], axes: Sequence[Term], cells: int) -> dict[Term, Term]:
    """Equal terms for some of these, which `axes` decide."""
    sizes = [axis.maximum + 1 for axis in axes]
    columns = _columns(terms, axes, sizes, cells)
    twins: dict[Term, Term] = {}
    exceptions: dict[int, None] = {}
    for term, values in columns.items():
        usual = constant(int(np.partition(values, len(values) // 2)[len(values) // 2]), term.width)
        others = [x for x, twin in twins.items() if x is twin and x.width == term.width]
        twins[term] = term
        for other in (usual, *others):
            rows = np.flatnonzero(values != columns.get(other, usual.value))
            if len(rows) <= _FEW_EXCEPTIONS:
                twins[term] = other
                exceptions |= dict.fromkeys(rows.tolist())
                break
    for row in exceptions:
        at = np.unravel_index(row, sizes)
        here = all_of([axis.eq(int(n)) for axis, n in zip(axes, at, strict=True)])
        for term, values in columns.items():
            if term not in axes:
                twins[term] = here.select(term.lift(int(values[row])), twins[term])
    return {term: twin for term, twin in twins.items() if term not in axes}


def _columns(
    terms: Sequence[Term], axes: Sequence[Term], sizes: Sequence[int], cells: int
) -> dict[Term, Column]:
    """The value of each term at every position, or nothing if that is too dear."""
    free = {axis: unknown(Symbol(("axis", n), axis.width)) for n, axis in enumerate(axes)}
    copies = [substitute(term, free) for term in terms]
    order, rows = ordered(copies), math.prod(sizes)
    if rows > _MAX_ROWS or rows * cells_per_row(order) > cells:
        return {}
    batches = []
    for start in range(0, rows, _ROWS_PER_BATCH):
        numbers = np.arange(start, min(start + _ROWS_PER_BATCH, rows))
        at = [x.astype(np.uint64) for x in np.unravel_index(numbers, sizes)]
        values = evaluate(order, dict(zip(free.values(), at, strict=True)).__getitem__)
        batches.append([np.broadcast_to(values[copy], len(numbers)) for copy in copies])
    return dict(zip(terms, map(np.concatenate, zip(*batches, strict=True)), strict=True))
