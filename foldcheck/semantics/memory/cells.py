"""A lane as the bytes that hold it, in the order of their addresses, and back."""

from collections.abc import Sequence
from functools import reduce

from foldcheck.ir import ComplexType, Type
from foldcheck.semantics.memory.views import byte_size
from foldcheck.semantics.run import EXCUSE, Run
from foldcheck.terms import Int, Lane, Symbol, Term, any_of, unknown
from foldcheck.terms.data import Scalar, lane_class


def _part_type(scalar: Type) -> Type:
    return scalar.part if isinstance(scalar, ComplexType) else scalar


def _unstated(ctx: Run, what: str, scalar: Type, given: Term, width: int) -> tuple[Term, Term]:
    """Bits and poison, for a type such as `i1` that does not fill its bytes: MLIR states none."""
    role = EXCUSE if ctx.stance.is_lenient else "data"
    bits, poison = (Symbol((what, scalar, n), size, role) for n, size in enumerate((width, 1)))
    return unknown(bits, [given]), unknown(poison, [given])


def _lowest_first(ctx: Run, given: Sequence[Int]) -> Sequence[Int]:
    return given[::-1] if ctx.is_big_endian else given


def to_bytes(ctx: Run, lane: Lane, scalar: Type) -> list[Int]:
    found: list[Int] = []
    width = 8 * byte_size(_part_type(scalar))
    for bits, poison in lane.parts():
        if bits.width != width:
            bits, spoilt = _unstated(ctx, "the bytes of", scalar, bits, width)
            poison |= spoilt
        found += _lowest_first(ctx, [Int(bits.extract(n, 8), poison) for n in range(0, width, 8)])
    return found


def from_bytes(ctx: Run, given: Sequence[Int], scalar: Type) -> Lane:
    """A part of the lane is poison if any of its bytes is."""
    size = byte_size(_part_type(scalar))

    def source(number: int, part: Scalar) -> tuple[Term, Term]:
        own = _lowest_first(ctx, given[number * size : (number + 1) * size])
        bits = reduce(lambda low, high: high.above(low), [byte.bits for byte in own])
        poison = any_of([byte.poison for byte in own])
        if bits.width == part.width:
            return bits, poison
        bits, spoilt = _unstated(ctx, "the value of", scalar, bits, part.width)
        return bits, poison | spoilt

    return lane_class(scalar).build(scalar, source)
