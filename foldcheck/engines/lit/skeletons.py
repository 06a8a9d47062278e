"""Where each op stands outside the functions.

Symbols of a few dialects may stand in any order, and modules of those may be judged one by one.
Any other op may bear on its neighbours, as a macro does, so beside it nothing may move.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence

from foldcheck.engines.lit.units import is_module
from foldcheck.ir import Operation, symbol_name, types_of
from foldcheck.ir.modules import members_of
from foldcheck.ir.program import is_function

Sections = Sequence[Sequence[Operation]]

_IN_ANY_ORDER = ("builtin", "func", "gpu", "llvm", "memref", "ml_program", "transform")


def have_moved(before: Sections, after: Sections) -> bool:
    """Whether an op has another place, in a section where that may matter."""
    if len(before) != len(after):
        before, after = ([[op for each in side for op in each]] for side in (before, after))
    return any(map(_have_moved, before, after))


def _have_moved(before: Sequence[Operation], after: Sequence[Operation]) -> bool:
    olds, news = (list(outside_functions(side)) for side in (before, after))
    if not (olds and news) or all(map(_is_free, olds + news)):
        return False
    shared = {*map(symbol_name, olds)} & {*map(symbol_name, news)}
    return _skeleton(before, shared) != _skeleton(after, shared)


def outside_functions(operations: Sequence[Operation]) -> Iterator[Operation]:
    for op in operations:
        yield op
        yield from outside_functions(members_of(op)) if is_module(op) else ()


def _is_free(op: Operation) -> bool:
    is_placed = symbol_name(op) is not None or op.dialect == "transform" or is_module(op)
    return is_placed and op.dialect in _IN_ANY_ORDER


def _skeleton(operations: Sequence[Operation], shared: Collection[str | None]) -> list[Hashable]:
    """A function or a plain symbol may come and go, and a function may change its dialect."""
    found: list[Hashable] = []
    for op in operations:
        name, is_plain = symbol_name(op), is_function(op) or _is_free(op)
        if is_module(op):
            members = tuple(_skeleton(members_of(op), shared))
            found.append((op.name, name, tuple(types_of(op.results)), members))
        elif not is_plain:
            found.append((op.name, name))
        elif name in shared and op.dialect != "transform":
            found.append(name)
    return found
