"""What is known of the symbols of a file, whose functions are judged one after another."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from foldcheck.ir import Operation, same_structure
from foldcheck.ir.symbols import paths_in

Twins = tuple[Operation, Operation]


def names_in(ops: Sequence[Operation]) -> set[str]:
    """Any name in a path counts, since the path may lead through the modules around."""
    return {name for op in ops for path in paths_in(op) for name in path}


class Memo:
    """It holds for as long as no symbol is edited, or comes to name another."""

    def __init__(self) -> None:
        self.is_same: Callable[[Operation, Operation], bool] = cache(same_structure)
        self.names = cache(lambda symbol: sorted(names_in([symbol, *symbol.walk()])))
        self.has_view = cache(lambda symbol: any(op.name == "memref.view" for op in symbol.walk()))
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
