"""Values of a type that foldcheck does not know. They can be passed on and told apart, no more."""

from collections.abc import Sequence
from typing import Self, TypeVar

from foldcheck.errors import Unsupported
from foldcheck.ir import I32, Type
from foldcheck.terms.data import Contested, Source, ValueOf
from foldcheck.terms.integers import Int
from foldcheck.terms.term import Term

_T = TypeVar("_T")


def mixed_pointers() -> Unsupported:
    """One type may have both, as a pointer of `spirv` does."""
    return Unsupported("a pointer that is followed meets one that is not")


def _alike(other: _T) -> _T:
    if not isinstance(other, Int):
        raise mixed_pointers()
    return other


class Token(Int):
    __slots__ = ()

    @classmethod
    def build(cls, type: Type, source: Source) -> Self:
        return cls(*source(0, I32))

    @classmethod
    def edges(cls, type: Type) -> Sequence[int]:
        return (0, 1)

    def merge(self, condition: Term, other: Self) -> Self:
        return super().merge(condition, _alike(other))

    def mismatch(self, after: Self, contested: Contested) -> Term:
        return super().mismatch(_alike(after), contested)

    def show(self, type: Type, value_of: ValueOf) -> str:
        return "poison" if value_of(self.poison) else f"<value {value_of(self.bits)}>"
