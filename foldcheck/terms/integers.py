"""Integer lanes. Every operator wraps, and gives poison where an operand is poison."""

import operator
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Self, TypeVar

from foldcheck.ir import IntegerType
from foldcheck.ir.attributes import element_text
from foldcheck.terms.comparisons import extreme
from foldcheck.terms.data import Contested, Datum, Lane, Source, ValueOf
from foldcheck.terms.logic import unless
from foldcheck.terms.term import FALSE, Term, constant

_D = TypeVar("_D", bound=Datum)


def _lifted(combine: Callable[[Term, Term], Term]) -> Callable[["Int", "Int | int"], "Int"]:
    def method(self: "Int", other: "Int | int") -> "Int":
        if isinstance(other, Int):
            return Int(combine(self.bits, other.bits), self.poison | other.poison)
        return Int(combine(self.bits, self.bits.lift(other)), self.poison)

    return method


class Int(Lane):
    """Bits with no sign of their own. A comparison gives an `Int` of width 1."""

    __slots__ = ("bits", "poison")

    def __init__(self, bits: Term, poison: Term = FALSE) -> None:
        self.bits = bits
        self.poison = poison

    @classmethod
    def of(cls, value: int, width: int) -> Self:
        return cls(constant(value, width))

    @classmethod
    def build(cls, type: IntegerType, source: Source) -> Self:
        return cls(*source(0, type))

    @classmethod
    def edges(cls, type: IntegerType) -> Sequence[int]:
        return edge_integers(type.width)

    def parts(self) -> Sequence[tuple[Term, Term]]:
        return [(self.bits, self.poison)]

    @property
    def width(self) -> int:
        return self.bits.width

    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __and__ = __rand__ = _lifted(operator.and_)
    __or__ = __ror__ = _lifted(operator.or_)
    __xor__ = __rxor__ = _lifted(operator.xor)
    __sub__ = _lifted(operator.sub)
    __rsub__ = _lifted(lambda a, b: b - a)
    __lshift__ = _lifted(operator.lshift)
    __rlshift__ = _lifted(lambda a, b: b << a)
    __rshift__ = lshr = _lifted(operator.rshift)
    ashr = _lifted(Term.ashr)
    udiv, urem = _lifted(operator.floordiv), _lifted(operator.mod)
    sdiv, srem = _lifted(Term.sdiv), _lifted(Term.srem)
    eq, ne = _lifted(Term.eq), _lifted(Term.ne)
    __eq__, __ne__ = eq, ne  # type: ignore[assignment]
    __hash__ = object.__hash__
    ult, ule, slt, sle = _lifted(Term.ult), _lifted(Term.ule), _lifted(Term.slt), _lifted(Term.sle)
    ugt, uge = _lifted(lambda a, b: b.ult(a)), _lifted(lambda a, b: b.ule(a))
    sgt, sge = _lifted(lambda a, b: b.slt(a)), _lifted(lambda a, b: b.sle(a))
    umin = _lifted(partial(extreme, signed=False, largest=False))
    umax = _lifted(partial(extreme, signed=False, largest=True))
    smin = _lifted(partial(extreme, signed=True, largest=False))
    smax = _lifted(partial(extreme, signed=True, largest=True))

    def __neg__(self) -> "Int":
        return Int(-self.bits, self.poison)

    def __invert__(self) -> "Int":
        return Int(~self.bits, self.poison)

    def __bool__(self) -> bool:
        raise TypeError("an Int has no truth value yet: use &, |, ~ and select()")

    def zext(self, width: int) -> "Int":
        """Zero extension, or the low bits if `width` is narrower."""
        return Int(self.bits.zext(width), self.poison)

    def sext(self, width: int) -> "Int":
        """Sign extension, or the low bits if `width` is narrower."""
        return Int(self.bits.sext(width), self.poison)

    def trunc(self, width: int) -> "Int":
        return Int(self.bits.extract(0, width), self.poison)

    def select(self, chosen: _D, other: _D) -> _D:
        """`chosen` where this is 1, else `other`. Poison in the one not picked does no harm."""
        return chosen.merge(self.bits, other).poison_if(self.poison)

    def merge(self, condition: Term, other: Self) -> Self:
        return type(self)(
            condition.select(self.bits, other.bits), condition.select(self.poison, other.poison)
        )

    def poison_if(self, condition: "Term | Int") -> Self:
        return self if condition is FALSE else type(self)(self.bits, self.poison | holds(condition))

    def mismatch(self, after: Self, contested: Contested) -> Term:
        return unless(after.poison | self.bits.ne(after.bits), self.poison)

    def show(self, type: IntegerType, value_of: ValueOf) -> str:
        if value_of(self.poison):
            return "poison"
        return element_text(value_of(self.bits.sext(type.width)), type)


def holds(condition: Term | Int) -> Term:
    """A condition as a term. One that is poison counts as true."""
    return condition if isinstance(condition, Term) else condition.bits | condition.poison


@cache
def edge_integers(width: int) -> tuple[int, ...]:
    """Small numbers, the extremes, the width, and powers of two with their neighbours."""
    top = 1 << (width - 1)
    values = [0, 1, -1, 2, top, top - 1, 3, -2, top + 1, width, width - 1, top - 2, width + 1]
    for place in (2, 3, width // 2, max(width - 2, 0), 7, 8, 15, 16, 31, 32, 63, 64):
        if place < width:
            values += [1 << place, (1 << place) - 1, (1 << place) + 1, -1 << place]
    return tuple(dict.fromkeys(value % (2 * top) for value in values))
