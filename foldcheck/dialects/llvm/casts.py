"""Casts between numbers, and `bitcast`."""

from math import prod
from typing import Any

from foldcheck.dialects import (
    Context,
    Kind,
    Unit,
    attribute,
    numbered,
    operand,
    result,
    same_shape,
    same_type,
)
from foldcheck.dialects.arith import casts, float_casts
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.llvm.base import (
    FastMath,
    Floats,
    Instruction,
    Ints,
    Settled,
    is_element,
    is_native_float,
    is_number,
    overflow_flags,
    scalars_or_rows,
)
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.vector.moves import regrouped
from foldcheck.dialects.vector.shapes import dims_of, extents_of, is_scalable, run_shape
from foldcheck.errors import Unsupported
from foldcheck.ir import Type, integer_type
from foldcheck.ir.aggregates import POINTER
from foldcheck.semantics.constraints import is_fixed_integer, width_of
from foldcheck.semantics.rounding import NO_FLAGS
from foldcheck.terms import Lane, Position, Shaped
from foldcheck.terms.floats import Float
from foldcheck.terms.shaped import index


def _is_wider(old: Type, new: Type) -> bool:
    is_alike = is_native_float if is_native_float(old) else is_fixed_integer
    return is_alike(new) and width_of(new) > width_of(old)


def _is_narrower(old: Type, new: Type) -> bool:
    return is_number(new) and _is_wider(new, old)


class FromInteger(Instruction):
    T = same_type(Ints)
    source = operand(T)


class FromUnsigned(FromInteger):
    never_negative = attribute(Unit, name="nonNeg", default=False)


class ZExt(FromUnsigned, casts.ExtUI, name="llvm.zext"):
    out = result(same_shape(FromInteger.T, _is_wider))


class SExt(FromInteger, casts.ExtSI, name="llvm.sext"):
    out = result(same_shape(FromInteger.T, _is_wider))


class Trunc(FromInteger, casts.TruncI, name="llvm.trunc"):
    out = result(same_shape(FromInteger.T, _is_narrower))
    overflow = overflow_flags()


class UIToFP(FromUnsigned, float_casts.UIToFP, name="llvm.uitofp"):
    out = result(same_shape(FromInteger.T, lambda old, new: is_native_float(new)))


class SIToFP(FromInteger, float_casts.SIToFP, name="llvm.sitofp"):
    out = result(same_shape(FromInteger.T, lambda old, new: is_native_float(new)))


class FromFloat(Instruction):
    T = same_type(Floats)
    source = operand(T)


class ToInteger(Settled, FromFloat):
    out = result(same_shape(FromFloat.T, lambda old, new: is_fixed_integer(new)))


class FPToSI(ToInteger, float_casts.FPToSI, name="llvm.fptosi"): ...


class FPToUI(ToInteger, float_casts.FPToUI, name="llvm.fptoui"): ...


class Resize(FromFloat, float_casts.Cast):
    flags = attribute(Kind(FastMath.read), name="fastmathFlags", default=NO_FLAGS)

    def meaning(self, ctx: Context, a: Float) -> Float:
        return floats.convert(ctx, a, self.target, self.flags)


class FPExt(Resize, name="llvm.fpext"):
    out = result(same_shape(FromFloat.T, _is_wider))


class FPTrunc(Resize, name="llvm.fptrunc"):
    out = result(same_shape(FromFloat.T, _is_narrower))


class ConstrainedFPTrunc(FPTrunc, name="llvm.intr.experimental.constrained.fptrunc"):
    """The environment is taken to round as the op says."""

    mode = attribute(numbered("zero", "even", "up", "down", "away"), name="roundingmode")
    exceptions = attribute(numbered("ignore"), name="fpExceptionBehavior")

    def meaning(self, ctx: Context, a: Float) -> Float:
        return floats.convert(ctx, a, self.target, self.flags, self.mode)


class Bitcast(Instruction, name="llvm.bitcast"):
    lanewise = False
    source, out = operand(scalars_or_rows(is_element)), result(scalars_or_rows(is_element))

    def is_valid(self) -> bool:
        old, new = self.source.type, self.out.type
        if POINTER in (old.element, new.element):
            return old is new
        return size_of(old) == size_of(new)

    def meaning(self, ctx: Context, source: Any) -> Any:
        old, new = self.source.type.element, self.out.type.element
        if self.source.type is self.out.type:
            return source
        if width_of(old) != width_of(new) and ctx.is_big_endian:
            raise Unsupported("the order of the lanes of llvm.bitcast is for little-endian targets")
        row = source if isinstance(source, Shaped) else Shaped.of([1], [source])
        lane = regrouped(row, width_of(old), integer_type(width_of(new)))

        def typed(ctx: Context, at: Position) -> Lane:
            ((bits, poison),) = lane(at).parts()
            return float_casts.reinterpreted(ctx, bits, poison, new)

        shape = run_shape(ctx, self.out)
        return tabulate(ctx, shape, typed) if shape else typed(ctx, (index(0),))


def size_of(type: Type) -> tuple[int, bool]:
    """In bits, and whether that is for each unit of `vscale`."""
    return width_of(type.element) * prod(extents_of(type)), is_scalable(dims_of(type))
