"""Complex lanes: two parts, each with its own poison."""

from collections.abc import Sequence
from typing import Any, Self

from foldcheck.ir import ComplexType
from foldcheck.terms.data import Contested, Lane, Source, ValueOf, lane_class, unknown_type
from foldcheck.terms.term import Term


class Complex(Lane):
    """`re` and `im` are both `Float`, or both `Int`."""

    __slots__ = ("im", "re")

    def __init__(self, re: Any, im: Any) -> None:
        self.re = re
        self.im = im

    @property
    def poison(self) -> Term:  # type: ignore[override]
        """When nothing of the number is defined."""
        both: Term = self.re.poison & self.im.poison
        return both

    @classmethod
    def build(cls, type: ComplexType, source: Source) -> Self:
        if isinstance(type.part, ComplexType):
            raise unknown_type(type)
        part = lane_class(type.part)
        return cls(
            part.build(type.part, lambda _, scalar: source(0, scalar)),
            part.build(type.part, lambda _, scalar: source(1, scalar)),
        )

    @classmethod
    def edges(cls, type: ComplexType) -> Sequence[int]:
        return lane_class(type.part).edges(type.part)

    def parts(self) -> Sequence[tuple[Term, Term]]:
        return [*self.re.parts(), *self.im.parts()]

    def merge(self, condition: Term, other: Self) -> Self:
        return type(self)(self.re.merge(condition, other.re), self.im.merge(condition, other.im))

    def poison_if(self, condition: Term) -> Self:
        return type(self)(self.re.poison_if(condition), self.im.poison_if(condition))

    def mismatch(self, after: Self, contested: Contested) -> Term:
        real: Term = self.re.mismatch(after.re, contested)
        imaginary: Term = self.im.mismatch(after.im, contested)
        return real | imaginary

    def show(self, type: ComplexType, value_of: ValueOf) -> str:
        return f"({self.re.show(type.part, value_of)}, {self.im.show(type.part, value_of)})"
