"""Float arithmetic. It is `arith`'s, under other names."""

from typing import Any

from foldcheck.dialects import operand, result, same_type
from foldcheck.dialects.arith import floats as arith
from foldcheck.dialects.llvm.base import Floats, Instruction, fastmath


class FloatUnary(Instruction):
    T = same_type(Floats)
    source = operand(T)
    out = result(T)
    flags = fastmath()


class FloatBinary(Instruction):
    T = same_type(Floats)
    lhs, rhs = operand(T), operand(T)
    out = result(T)
    flags = fastmath()
    mode: Any = "even"


class FNeg(FloatUnary, arith.NegF, name="llvm.fneg"): ...


class FAdd(FloatBinary, arith.AddF, name="llvm.fadd"): ...


class FSub(FloatBinary, arith.SubF, name="llvm.fsub"): ...


class FMul(FloatBinary, arith.MulF, name="llvm.fmul"): ...


class FDiv(FloatBinary, arith.DivF, name="llvm.fdiv"): ...


class FRem(FloatBinary, arith.RemF, name="llvm.frem"): ...


class Maximum(FloatBinary, arith.MaximumF, name="llvm.intr.maximum"): ...


class Minimum(FloatBinary, arith.MinimumF, name="llvm.intr.minimum"): ...


class MaxNum(FloatBinary, arith.MaxNumF, name="llvm.intr.maxnum"): ...


class MinNum(FloatBinary, arith.MinNumF, name="llvm.intr.minnum"): ...
