"""Reductions of the lanes that a mask and a length leave on. `vector.mask` lowers to them."""

from typing import Any

from foldcheck.dialects import Context, element_of, operand, result, same_shape, same_type
from foldcheck.dialects.llvm.base import is_native_float, rows
from foldcheck.dialects.llvm.reductions import Reduction
from foldcheck.dialects.vector.combining import combined
from foldcheck.ir import I1, I32
from foldcheck.semantics.constraints import is_fixed_integer
from foldcheck.semantics.undef import definite
from foldcheck.terms import Int, Lane, Shaped
from foldcheck.terms.shaped import index


class Predicated(Reduction):
    def meaning(self, ctx: Context, start: Any, source: Shaped, mask: Shaped, length: Int) -> Lane:
        lanes, length = self.lanes(ctx, source), definite(ctx, length, or_poison=False)
        ctx.undefined_if(length.ugt(len(lanes)))
        for place, lane in enumerate(lanes):
            is_on = length.ugt(place).select(mask.at((index(place),)), Int.of(0, 1))
            start = is_on.select(combined(ctx, self.kind, start, lane), start)
        total: Lane = start
        return total


class OfIntegers(Predicated):
    T = same_type(rows(is_fixed_integer))
    start, source = operand(element_of(T)), operand(T)
    mask, length = operand(same_shape(T, I1)), operand(I32)
    out = result(element_of(T))


class OfFloats(Predicated):
    T = same_type(rows(is_native_float))
    start, source = operand(element_of(T)), operand(T)
    mask, length = operand(same_shape(T, I1)), operand(I32)
    out = result(element_of(T))


class Add(OfIntegers, name="llvm.intr.vp.reduce.add"): ...


class Mul(OfIntegers, name="llvm.intr.vp.reduce.mul"): ...


class And(OfIntegers, name="llvm.intr.vp.reduce.and"): ...


class Or(OfIntegers, name="llvm.intr.vp.reduce.or"): ...


class XOr(OfIntegers, name="llvm.intr.vp.reduce.xor"): ...


class SMax(OfIntegers, name="llvm.intr.vp.reduce.smax"): ...


class SMin(OfIntegers, name="llvm.intr.vp.reduce.smin"): ...


class UMax(OfIntegers, name="llvm.intr.vp.reduce.umax"): ...


class UMin(OfIntegers, name="llvm.intr.vp.reduce.umin"): ...


class FAdd(OfFloats, name="llvm.intr.vp.reduce.fadd"): ...


class FMul(OfFloats, name="llvm.intr.vp.reduce.fmul"): ...


class FMax(OfFloats, name="llvm.intr.vp.reduce.fmax"): ...


class FMin(OfFloats, name="llvm.intr.vp.reduce.fmin"): ...
