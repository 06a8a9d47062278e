"""What a run on concrete data does in its own way: all that a meaning repeats.

A symbolic run lets one unknown position stand for a large shape, and follows a loop only so far.
A concrete one visits every position and every iteration. Where a method gives `None`,
the caller takes the steps one by one.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from foldcheck.ir import Operation
from foldcheck.terms import Lane, Position, Shaped

Lanes = Callable[[Any, Position], Sequence[Lane]]
Step = Callable[[Any, Position, list[Any]], list[Any]]


class Concrete:
    """Each callback takes the context first."""

    @abstractmethod
    def visit_all(self, shape: Position, visit: Callable[[Any, Position], object]) -> None: ...

    @abstractmethod
    def tabulate_all(self, shape: Position, lanes: Lanes, count: int) -> list[Shaped]: ...

    @abstractmethod
    def accumulate_all(self, shape: Position, step: Step, totals: list[Any]) -> list[Any] | None:
        """The steps come in row-major order."""

    @abstractmethod
    def repeat_all(self, loop: Any, state: list[Any]) -> list[Any]:
        """`loop` is a `control.ranges.Loop` that is entered."""

    @abstractmethod
    def fork_all(
        self, op: Operation, ranges: Sequence[Any], body: Step, state: list[Any]
    ) -> list[Any] | None:
        """Of a parallel loop, with a `Range` for each dimension. A race is undefined."""
