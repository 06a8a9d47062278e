"""What an SSA value holds while a meaning runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from typing import Any, Self

from foldcheck.errors import Unsupported
from foldcheck.ir import ComplexType, Element, FloatType, FunctionType, IntegerType, Type
from foldcheck.ir.aggregates import StoredPointerType, is_compound
from foldcheck.limits import MAX_BIT_WIDTH
from foldcheck.reasons import Reading
from foldcheck.terms.term import FALSE, TRUE, Term, constant

Scalar = IntegerType | FloatType
Source = Callable[[int, Scalar], tuple[Term, Term]]
"""Gives the bits and the poison of one part of a lane. Only a complex number has a part 1."""

Contested = Callable[[Reading], Term]
"""Says whether the other reading of a contested case is in force."""

ValueOf = Callable[[Term], int]


class Datum(ABC):
    __slots__ = ()

    @abstractmethod
    def merge(self, condition: Term, other: Self) -> Self:
        """This where `condition` holds, else `other`."""

    @abstractmethod
    def poison_if(self, condition: Term) -> Self: ...


class Lane(Datum):
    """One scalar: a scalar value, or one element of a vector, tensor or memref."""

    __slots__ = ()
    poison: Term

    @classmethod
    @abstractmethod
    def build(cls, type: Any, source: Source) -> Self: ...

    @classmethod
    @abstractmethod
    def edges(cls, type: Any) -> Sequence[int]:
        """The bits of the values of a scalar type that faults gather at, simplest first."""

    @abstractmethod
    def parts(self) -> Sequence[tuple[Term, Term]]:
        """The bits and the poison of each part: what `build` takes."""

    @abstractmethod
    def mismatch(self, after: Self, contested: Contested) -> Term:
        """When `after` does not refine this lane."""

    @abstractmethod
    def show(self, type: Any, value_of: ValueOf) -> str:
        """The value under one assignment of the unknowns, with no type after it."""


_LANE_CLASSES = {
    IntegerType: ("integers", "Int"),
    FloatType: ("floats", "Float"),
    ComplexType: ("complexes", "Complex"),
    FunctionType: ("tokens", "Token"),
    StoredPointerType: ("pointers", "StoredPointer"),
    Type: ("tokens", "Token"),
}


def unknown_type(type: Type) -> Unsupported:
    family = type.text.partition("<")[0]
    return Unsupported(f"the type {type} has no meaning", cause=f"a type of the kind {family}")


@cache
def lane_class(of: Type) -> type[Lane]:
    place = _LANE_CLASSES.get(type(of))
    if place is None or is_compound(of) or not 0 < getattr(of, "width", 1) <= MAX_BIT_WIDTH:
        raise unknown_type(of)
    found: type[Lane] = getattr(import_module(f"foldcheck.terms.{place[0]}"), place[1])
    return found


def constant_lane(type: Type, element: Element) -> Lane:
    parts = element if isinstance(element, tuple) else (element, element)
    return lane_class(type).build(type, lambda n, part: (constant(parts[n], part.width), FALSE))


def poison_lane(type: Type) -> Lane:
    return lane_class(type).build(type, lambda _, part: (constant(0, part.width), TRUE))
