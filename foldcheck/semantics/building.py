"""What an op's `generate` may ask for. The strategies implement it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from foldcheck.ir import NO_ATTRIBUTES, Attribute, Block, Element, Operation, Region, Type, Value

_T = TypeVar("_T")
_OpClass = type[Any]
"""A subclass of `Op`, which is built on this module."""
_PERCENT = 100


class Discard(Exception):
    """The draws so far lead to no valid op. Raise it before emitting anything half built."""


class Draw(ABC):
    """A source of decisions. Shrinking lowers them, so put the simplest alternative first."""

    @abstractmethod
    def below(self, limit: int) -> int:
        """A number from 0 up to, and without, `limit`."""

    def integer(self, low: int, high: int) -> int:
        """A number from `low` to `high`, both included."""
        if high < low:
            raise Discard
        return low + self.below(high - low + 1)

    def pick(self, options: Sequence[_T]) -> _T:
        if not options:
            raise Discard
        return options[self.below(len(options))]

    def divisor(self, number: int) -> int:
        return self.pick([n for n in range(1, number + 1) if number % n == 0])

    def chance(self, probability: float) -> bool:
        """Shrinks to `False`."""
        return self.below(_PERCENT) >= _PERCENT * (1 - probability)

    def permutation(self, count: int) -> list[int]:
        left = list(range(count))
        return [left.pop(self.below(len(left))) for _ in range(count)]


class Constraint(ABC):
    """A set of types. `constraints` has the usual ones."""

    @abstractmethod
    def accepts(self, type: Type) -> bool:
        """Whether `type` is in the set, whatever the op's other types are."""

    def draw(self, builder: "Builder") -> Type:
        return builder.type_in(self)

    def given(self, bindings: dict["Constraint", Type]) -> "Constraint":
        """What is left of the set once the op's earlier types are known."""
        return self


class Builder(ABC):
    """A function under construction. Ops are added at the end of the current block."""

    draw: Draw
    region: Region
    """The region of the current block. Append to it to add a block."""
    depth: int
    """How many regions lie between the current block and the function's own."""

    @abstractmethod
    def element(self, accepts: Callable[[Type], bool]) -> Type:
        """A scalar type, most often one that the program has already."""

    @abstractmethod
    def extent(self) -> int:
        """A small positive extent, often 1 or one that the program has already."""

    @abstractmethod
    def type_in(self, wanted: Constraint) -> Type:
        """Does the work of `Constraint.draw`, for the sets that describe their types."""

    @abstractmethod
    def value(self, wanted: Constraint | Type) -> Value:
        """An operand: a result not yet used if one fits, else any value, old or new."""

    @abstractmethod
    def existing(self, accepts: Callable[[Value], bool]) -> Value | None:
        """A visible value, most often the newest result not yet used. `None` if none fits."""

    @abstractmethod
    def argument(self, type: Type) -> Value:
        """A new argument of the function."""

    @abstractmethod
    def constant(self, type: Type, value: Element | Attribute | None = None) -> Value:
        """A constant: of these bits in every lane, of this attribute, or a drawn one."""

    @abstractmethod
    def emit(
        self,
        name: str,
        operands: Sequence[Value] = (),
        result_types: Sequence[Type] = (),
        attributes: Mapping[str, Attribute] = NO_ATTRIBUTES,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
    ) -> Operation:
        """Adds an op. Results in the function's own region that stay unused are returned."""

    @abstractmethod
    def instance(
        self,
        op: _OpClass,
        operands: Sequence[Value | Sequence[Value] | None],
        result_types: Sequence[Type],
        attributes: Mapping[str, Attribute] | None,
        regions: Sequence[Region],
    ) -> Operation:
        """Does the work of `Op.emit`."""

    @abstractmethod
    def generate(self, op: _OpClass) -> Operation:
        """Does the work of `Op.generate`, where `op` does not override it."""

    @abstractmethod
    def grow(self, count: int, among: Sequence[_OpClass] | None = None) -> None:
        """Adds up to `count` drawn ops: of these classes, or of those being fuzzed."""

    @abstractmethod
    def inside(self, block: Block, region: Region | None = None) -> AbstractContextManager[Region]:
        """Builds in `block`, appended to `region` or to a new one. Its values end with it."""

    @abstractmethod
    def continue_in(self, block: Block) -> None:
        """Appends `block` to the current region and goes on there, with all values visible."""

    @abstractmethod
    def declare(self, symbol: Operation) -> None:
        """Adds a callee or a global beside the function."""

    @abstractmethod
    def knows(self, op: str) -> bool:
        """Whether the engine has this op."""

    @abstractmethod
    def accepts(self, op: str, attribute: str) -> bool:
        """Whether the engine understands this optional attribute, or this `OpForm` of the op."""
