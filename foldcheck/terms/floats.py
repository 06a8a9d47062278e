"""Float lanes: bits, poison, and whether a NaN's sign and payload are still free."""

from collections.abc import Callable, Sequence
from typing import NoReturn, Self

from foldcheck.ir import FloatType
from foldcheck.reasons import Reading
from foldcheck.terms import float_terms
from foldcheck.terms.comparisons import SELECT
from foldcheck.terms.data import Contested, Lane, Source, ValueOf
from foldcheck.terms.float_edges import edge_floats
from foldcheck.terms.float_layout import Layout, layout_of
from foldcheck.terms.float_text import float_text
from foldcheck.terms.integers import Int, holds
from foldcheck.terms.logic import any_of, unless
from foldcheck.terms.term import FALSE, TRUE, UNKNOWN, Primitive, Term, constant, node

_OBSERVED = Primitive("observed", SELECT.compute, SELECT.smt, boolean=True)
"""A selection that is never simplified, so that a lane can be built again from its own bits."""


class Float(Lane):
    """Arithmetic reads `value`. Where `free` holds, that is some NaN, and `payload` says which.

    So a choice of NaN enters a formula only where `bits` is asked for.
    """

    __slots__ = ("free", "layout", "payload", "poison", "value")

    def __init__(
        self,
        layout: Layout,
        value: Term,
        poison: Term = FALSE,
        free: Term = FALSE,
        payload: Term | None = None,
    ) -> None:
        self.layout = layout
        self.value = value
        self.poison = poison
        self.free = free
        self.payload = value if payload is None or free is FALSE else payload

    def _needs_a_context(self, *others: object) -> NoReturn:
        raise TypeError(
            "float arithmetic needs the context: use float_lanes.add(ctx, a, b), and so on"
        )

    __add__ = __sub__ = __mul__ = __truediv__ = __radd__ = __rsub__ = __rmul__ = _needs_a_context

    @classmethod
    def of(cls, number: float, type: FloatType) -> Self:
        layout = layout_of(type.format)
        return cls(layout, float_terms.number(layout, number))

    @classmethod
    def build(cls, type: FloatType, source: Source) -> Self:
        layout = layout_of(type.format)
        bits, poison = source(0, type)
        if bits.op is _OBSERVED and bits.value is layout:
            payload = bits.args[1].args[1] if bits.args[1].op is SELECT else None
            if payload is not None and _some_nan(layout, payload) is bits.args[1]:
                return cls(layout, bits.args[2], poison, bits.args[0], payload)
        if type.format.stores_integer_bit and bits.op is UNKNOWN and bits.value.type is type:
            bits = with_true_integer_bit(layout, bits)
        return cls(layout, bits, poison)

    @classmethod
    def edges(cls, type: FloatType) -> Sequence[int]:
        return edge_floats(layout_of(type.format))

    def like(self, number: float) -> Self:
        """A constant of this lane's type."""
        return type(self)(self.layout, float_terms.number(self.layout, number))

    @property
    def bits(self) -> Term:
        if self.free is FALSE:
            return self.value
        operands = (self.free, _some_nan(self.layout, self.payload), self.value)
        return node(_OBSERVED, operands, self.layout.width, self.layout)

    def parts(self) -> Sequence[tuple[Term, Term]]:
        return [(self.bits, self.poison)]

    @property
    def is_nan(self) -> Term:
        return float_terms.is_nan(self.layout, self.value)

    @property
    def is_infinite(self) -> Term:
        return self._exceeds(self.layout.top) & ~self.is_nan if self.layout.is_ieee else FALSE

    @property
    def is_finite(self) -> Term:
        return ~self._exceeds(self.layout.top) if self.layout.is_ieee else ~self.is_nan

    @property
    def is_zero(self) -> Term:
        if not self.layout.has_negative_zero:
            return self.value.eq(0) if self.layout.format.has_zero else FALSE
        return ~self._exceeds(0)

    @property
    def is_normal(self) -> Term:
        places = self.layout.places
        return self.is_finite & (self._exceeds((1 << places) - 1) if places else TRUE)

    @property
    def is_negative(self) -> Term:
        """The sign of anything but a NaN."""
        return float_terms.is_negative(self.layout, self.value)

    def is_of_class(self, mask: int) -> Term:
        """The bits of `mask`: signalling and quiet NaN, then each class from -inf to +inf."""

        def either(first: int, second: int, is_first: Term) -> Term:
            return is_first.select(*[constant(mask >> bit, 1) for bit in (first, second)])

        subnormal = self.is_finite & ~self.is_normal & ~self.is_zero
        sizes = [self.is_infinite, self.is_normal, subnormal, self.is_zero]
        found = [size & either(2 + n, 9 - n, self.is_negative) for n, size in enumerate(sizes)]
        is_quiet = self.bits.extract(max(self.layout.places - 1, 0), 1)
        return any_of([self.is_nan & either(1, 0, is_quiet), *found])

    def _exceeds(self, packed: int) -> Term:
        return float_terms.exceeds(self.layout, self.value, packed)

    def __neg__(self) -> Self:
        if not self.layout.sign_bit:
            return self.poison_if(TRUE)
        return self._resigned(float_terms.negate)

    def __abs__(self) -> Self:
        return self._resigned(float_terms.absolute)

    def _resigned(self, change: Callable[[Layout, Term], Term]) -> Self:
        layout, payload = self.layout, None
        if self.free is not FALSE:
            payload = change(layout, self.payload)
        return type(self)(layout, change(layout, self.value), self.poison, self.free, payload)

    def merge(self, condition: Term, other: Self) -> Self:
        if condition.known is not None or self is other:
            return other if condition is FALSE else self
        value = condition.select(self.value, other.value)
        poison = condition.select(self.poison, other.poison)
        if self.free is FALSE and other.free is FALSE:
            return type(self)(self.layout, value, poison)
        if self.free is self.is_nan and other.free is other.is_nan:
            free = float_terms.is_nan(self.layout, value)
        else:
            free = condition.select(self.free, other.free)
        payload = condition.select(self.payload, other.payload)
        return type(self)(self.layout, value, poison, free, payload)

    def poison_if(self, condition: Term | Int) -> Self:
        if condition is FALSE:
            return self
        poison = self.poison | holds(condition)
        return type(self)(self.layout, self.value, poison, self.free, self.payload)

    def mismatch(self, after: Self, contested: Contested) -> Term:
        if self.value is after.value and after.free in (self.free, FALSE):
            return unless(after.poison, self.poison)
        any_nan = self.free
        if self.layout.has_many_nans and self.is_nan not in (self.free, FALSE):
            any_nan |= contested(Reading.NAN_BITS) & self.is_nan
        lost = any_nan & ~after.free & ~after.is_nan
        changed = ~any_nan & (after.free | self.value.ne(after.value))
        return unless(after.poison | lost | changed, self.poison)

    def show(self, type: FloatType, value_of: ValueOf) -> str:
        if value_of(self.poison):
            return "poison"
        return "nan (any bits)" if value_of(self.free) else float_text(type, value_of(self.value))


def _some_nan(layout: Layout, payload: Term) -> Term:
    """`payload` if it is a NaN, else the usual one with its sign."""
    usual = payload & layout.sign_bit | (layout.nan or 0)
    return float_terms.is_nan(layout, payload).select(payload, usual)


def with_true_integer_bit(layout: Layout, bits: Term) -> Term:
    """MLIR reads no pattern whose integer bit contradicts its exponent, so no input has one."""
    high = bits.extract(layout.places + 1, layout.width - layout.places - 1)
    leading = high.extract(0, layout.format.exponent_bits).ne(constant(0, high.width - 1))
    return high.above(leading).above(bits.extract(0, layout.places))
