"""HEIR's `mod_arith`, integers modulo a constant. Check it with `--engine heir-opt`."""

from foldcheck import (
    ConstantOp,
    CustomType,
    Derived,
    Dialect,
    Op,
    Types,
    attribute,
    numbered,
    operand,
    parameter,
    result,
    same_type,
)
from foldcheck.ir import I8, I32, I64


class ModArith(Dialect, name="mod_arith"):
    poison = False


class Residue(CustomType, name="mod_arith.int"):
    """The ops take canonical representatives, and give them."""

    syntax = "<{modulus} : {storage}>"
    modulus = parameter(7, 2, 42, 127, 65537, 2**31 - 1, 2**61 - 1)
    storage = parameter(I8, I32, I64)

    def is_valid(self):
        return 0 < 2 * self.modulus < 1 << self.storage.width

    def allows(self, value):
        return value.ult(self.modulus)


Residues = Types(Residue, "scalar", "tensor", static=True)


def as_integers(residues):
    return Derived(residues, lambda type: type.with_element(Residue.of(type).storage))


class Constant(ConstantOp, name="mod_arith.constant"):
    out = result(Residues)


class Modular(Op):
    T = same_type(Residues)
    lhs, rhs, out = operand(T), operand(T), result(T)

    def meaning(self, ctx, *values):
        width, modulus = ctx.width(self.out), Residue.of(self.out).modulus
        exact = self.exact(modulus, *(value.zext(2 * width) for value in values))
        return exact.urem(modulus).trunc(width)


class Add(Modular, name="mod_arith.add"):
    def exact(self, modulus, a, b):
        return a + b


class Sub(Modular, name="mod_arith.sub"):
    def exact(self, modulus, a, b):
        return a + modulus - b


class Mul(Modular, name="mod_arith.mul"):
    def exact(self, modulus, a, b):
        return a * b


class Mac(Modular, name="mod_arith.mac"):
    acc = operand(Modular.T)

    def exact(self, modulus, a, b, acc):
        return a * b + acc


class Reduce(Op, name="mod_arith.reduce"):
    T = same_type(Residues)
    source, out = operand(T), result(T)

    def meaning(self, ctx, source):
        return source


class Encapsulate(Op, name="mod_arith.encapsulate"):
    """An integer past the modulus gives no valid value, so what follows from it is not checked."""

    T = same_type(Residues)
    source, out = operand(as_integers(T)), result(T)
    generated = False

    def meaning(self, ctx, source):
        return source


class Lift(Op, name="mod_arith.lift"):
    T = same_type(Residues)
    source, out = operand(T), result(as_integers(T))
    lift_type = attribute(numbered("standard", "centered", type=I32))

    def meaning(self, ctx, source):
        modulus = Residue.of(self.source).modulus
        if self.lift_type == "standard":
            return source
        return source.uge((modulus + 1) // 2).select(source - modulus, source)
