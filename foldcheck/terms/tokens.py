"""Values of a type that foldcheck does not know. They can be passed on and told apart, no more."""

from collections.abc import Sequence
from typing import Self

from foldcheck.ir import I32, Type
from foldcheck.terms.data import Source, ValueOf
from foldcheck.terms.integers import Int


class Token(Int):
    __slots__ = ()

    @classmethod
    def build(cls, type: Type, source: Source) -> Self:
        return cls(*source(0, I32))

    @classmethod
    def edges(cls, type: Type) -> Sequence[int]:
        return (0, 1)

    def show(self, type: Type, value_of: ValueOf) -> str:
        return "poison" if value_of(self.poison) else f"<value {value_of(self.bits)}>"
