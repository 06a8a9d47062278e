"""What foldcheck asks of an engine that folds one op, and what it gives that engine to work on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from foldcheck.ir import Attribute, Operation, Type, Value
from foldcheck.protocol.results import FoldResults, Slot


class Form(StrEnum):
    RESULTS = "results"
    """`call(op, constants)` returns a `FoldResults`."""
    SINGLE = "single"
    """`call(op, constants)` returns one slot."""
    VECTOR = "vector"
    """`call(op, constants, slots)` fills the list `slots` and returns whether it succeeded."""


class Hook(NamedTuple):
    """One function that folds. `constants` holds `constant_of` each operand."""

    form: Form
    call: Callable[..., Any]


class Hooks(NamedTuple):
    """All that an op and its dialect have to say about folding it.

    `materializer` builds a constant op, or refuses with `None`. An op whose dialect is not loaded
    has none.
    """

    fold: Hook | None = None
    traits: tuple[Hook, ...] = ()
    fallback: Hook | None = None
    materializer: Callable[[Attribute, Type], Operation | None] | None = None
    is_constant: bool = False


class FoldContext(ABC):
    """The IR around the op that is being folded."""

    @abstractmethod
    def hooks(self, op: Operation) -> Hooks: ...

    @abstractmethod
    def is_live(self, value: Value) -> bool: ...

    def in_graph_region(self, op: Operation) -> bool:
        """Whether `op` is known to stand in a graph region. No rule depends on it."""
        return False

    @abstractmethod
    def insert(self, constant: Operation) -> None:
        """Puts a new constant op just before the op that is being folded."""

    @abstractmethod
    def destroy(self, constant: Operation) -> None:
        """Gives up a constant op that was built and never inserted."""


class FoldEngine(ABC):
    """An implementation of the fold protocol. It reports errors by raising `ProtocolError`.

    Only `dispatch` is required. The rules of a method that is left out are reported as unchecked.
    """

    @abstractmethod
    def dispatch(self, op: Operation, context: FoldContext) -> FoldResults:
        """One pass over the hooks: `Operation::fold`."""

    def try_fold(self, op: Operation, context: FoldContext) -> FoldResults:
        """`OpBuilder::tryFold`."""
        raise NotImplementedError

    def materialize(
        self, op: Operation, results: FoldResults, context: FoldContext, live_only: bool
    ) -> list[Value | None] | None:
        """`materializeFoldResults`. `None` is a failure."""
        raise NotImplementedError

    def legacy_fold(self, op: Operation, context: FoldContext, slots: list[Slot]) -> bool:
        """The overload of `Operation::fold` that fills a vector."""
        raise NotImplementedError

    def legacy_try_fold(
        self, op: Operation, context: FoldContext, values: list[Value], constants: list[Operation]
    ) -> bool:
        """The overload of `tryFold` that fills a vector, and lists the constants that it built."""
        raise NotImplementedError

    def select_fold(self, folds: Sequence[Hook], one_result: bool) -> Hook | None:
        """Which of the folds that an op defines is its op fold. Called when the op is defined."""
        raise NotImplementedError
