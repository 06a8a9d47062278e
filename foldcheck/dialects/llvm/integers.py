"""Integer arithmetic, bitwise ops and shifts. They are `arith`'s, under other names."""

from foldcheck.dialects import Context, Unit, attribute, operand, result, same_type
from foldcheck.dialects.arith import divisions, integers
from foldcheck.dialects.llvm.base import Instruction, Ints, Settled, overflow_flags
from foldcheck.terms import FALSE, Int


class Unary(Instruction):
    T = same_type(Ints)
    source = operand(T)
    out = result(T)


class Binary(Instruction):
    T = same_type(Ints)
    lhs, rhs = operand(T), operand(T)
    out = result(T)


class MayOverflow(Binary):
    overflow = overflow_flags()


class Add(MayOverflow, integers.AddI, name="llvm.add"): ...


class Sub(MayOverflow, integers.SubI, name="llvm.sub"): ...


class Mul(MayOverflow, integers.MulI, name="llvm.mul"): ...


class Shl(Settled, MayOverflow, integers.ShLI, name="llvm.shl"): ...


class LShr(Settled, Binary, integers.ShRUI, name="llvm.lshr"): ...


class AShr(Settled, Binary, integers.ShRSI, name="llvm.ashr"): ...


class UDiv(Settled, Binary, divisions.DivUI, name="llvm.udiv"): ...


class SDiv(Settled, Binary, divisions.DivSI, name="llvm.sdiv"): ...


class URem(Settled, Binary, divisions.RemUI, name="llvm.urem"): ...


class SRem(Settled, Binary, divisions.RemSI, name="llvm.srem"): ...


class And(Binary, integers.AndI, name="llvm.and"): ...


class XOr(Binary, integers.XOrI, name="llvm.xor"): ...


class Or(Binary, name="llvm.or"):
    disjoint = attribute(Unit, name="isDisjoint", default=False)

    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return (a | b).poison_if((a & b).ne(0) if self.disjoint else FALSE)
