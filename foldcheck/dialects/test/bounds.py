"""A value with stated bounds, and the bounds that an analysis claims for a value."""

from typing import Any

from foldcheck.dialects import (
    Context,
    IntLike,
    Op,
    attribute,
    instance_of,
    operand,
    result,
    same_type,
)
from foldcheck.dialects.vector.shapes import run_shape
from foldcheck.ir import IntegerAttr, TensorType, VectorType, signed
from foldcheck.semantics.constraints import width_of
from foldcheck.semantics.unknowns import input_lane
from foldcheck.terms import TRUE, Int, Position, Shaped, Term

_Bound = instance_of(IntegerAttr)


class Bounded(Op):
    T = same_type(IntLike)
    out = result(T)
    umin, umax = attribute(_Bound, default=None), attribute(_Bound, default=None)
    smin, smax = attribute(_Bound, default=None), attribute(_Bound, default=None)

    @property
    def bounds(self) -> tuple[IntegerAttr | None, ...]:
        return self.umin, self.umax, self.smin, self.smax

    def is_valid(self) -> bool:
        width = width_of(self.out.type.element)
        return all(width_of(bound.type) == width for bound in self.bounds if bound)

    def holds(self, a: Int) -> Term:
        inside = TRUE
        for bound, test in zip(self.bounds, (Int.uge, Int.ule, Int.sge, Int.sle), strict=True):
            if bound:
                # The bounds of an index are those of 64 bits, whatever its width is.
                wide = a.sext(width_of(bound.type))
                inside &= test(wide, Int.of(bound.bits, wide.width)).bits
        return inside


class WithBounds(Bounded, name="test.with_bounds"):
    """An input of the function. It has no effects, so ops that are alike give one value."""

    lanewise = False
    generated = False

    def is_valid(self) -> bool:
        return super().is_valid() and all(self.bounds) and not isinstance(self.out.type, TensorType)

    def meaning(self, ctx: Context) -> Int | Shaped:
        type, width = self.out.type, ctx.width(self.out)
        umin, umax, smin, smax = (bound.bits for bound in self.bounds if bound)
        signed_range = [signed(bits, width_of(type.element)) for bits in (smin, smax)]
        name = f"{self.name} in unsigned {[umin, umax]} and signed {signed_range} of {type}"
        # If any value is inside, then one of the lower bounds is.
        lowest = [Int.of(bound.bits % (1 << width), width) for bound in self.bounds[::2] if bound]
        default = lowest[0].merge(self.holds(lowest[0]), lowest[1])
        default = default.poison_if(~self.holds(default))

        def lane(at: Position) -> Int:
            free: Any = input_lane(ctx, type.element, name, at)
            return Int(free.bits).merge(self.holds(free), default)

        out = Shaped(run_shape(ctx, self.out), lane) if isinstance(type, VectorType) else lane(())
        ctx.note_input(name, out, type)
        return out


class ReflectBounds(Bounded, name="test.reflect_bounds"):
    """Range analysis writes its result into the attributes, so they are a promise."""

    generated = False
    source = operand(Bounded.T)

    def meaning(self, ctx: Context, a: Int) -> Int:
        ctx.undefined_if(~a.poison & ~self.holds(a))
        return a
