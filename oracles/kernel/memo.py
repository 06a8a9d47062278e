"""What is known of the symbols of a file, whose functions are judged one after another."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from foldcheck.ir import IntegerAttr, Operation, Type, same_structure, types_of
from foldcheck.ir.aggregates import is_pointer, leaf_types
from foldcheck.ir.symbols import paths_in
from foldcheck.semantics.memory.views import MALLOC_ALIGNMENT

Twins = tuple[Operation, Operation]


def names_in(ops: Sequence[Operation]) -> set[str]:
    """Any name in a path counts, since the path may lead through the modules around."""
    return {name for op in ops for path in paths_in(op) for name in path}


def _misaligns(op: Operation) -> bool:
    """Whether it may make a memref of a pointer or of other scalars, or states a low alignment.

    A call or an op with regions only hands on what other ops have made.
    """
    made = {x.element for x in types_of(op.results) if _is_memref(x)}
    stated = op.attributes.get("alignment") if made or "sym_name" in op.attributes else None
    if isinstance(stated, IntegerAttr) and stated.value < MALLOC_ALIGNMENT:
        return True
    if not made or op.regions or paths_in(op):
        return False
    given = leaf_types(types_of(op.operands))
    return any(is_pointer(x) or (_is_memref(x) and made != {x.element}) for x in given)


def _is_memref(type: Type) -> bool:
    return getattr(type, "keyword", "") == "memref"


class Memo:
    """It holds for as long as no symbol is edited, or comes to name another."""

    def __init__(self) -> None:
        self.is_same: Callable[[Operation, Operation], bool] = cache(same_structure)
        self.names = cache(lambda symbol: sorted(names_in([symbol, *symbol.walk()])))
        self.misaligns = cache(lambda symbol: any(map(_misaligns, (symbol, *symbol.walk()))))
        self.is_proved: dict[object, dict[Twins, bool]] = {}
        """For each setting of the judge, whether two functions are proved with all they call."""


memo: ContextVar[Memo | None] = ContextVar("memo", default=None)


@contextmanager
def remembering() -> Iterator[None]:
    """Without it, each function of a call graph goes through all that it reaches."""
    outer = memo.set(Memo())
    try:
        yield
    finally:
        memo.reset(outer)
