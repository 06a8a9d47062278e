"""Constant tensors and shapes."""

from foldcheck.dialects import AnyAttribute, ConstantOp, Context, Integers, Op, attribute, result
from foldcheck.dialects.tosa.base import Data, Shapes
from foldcheck.terms.tokens import Token

_numbers: dict[tuple[int, ...], int] = {}


class Const(ConstantOp, name="tosa.const"):
    out = result(Data)
    value = attribute(AnyAttribute, name="values")


class ConstShape(Op, name="tosa.const_shape"):
    """Meanings read its attribute. An op with none gets a token, which tells shapes apart."""

    generated = False
    out = result(Shapes)
    values = attribute(Integers)

    def meaning(self, ctx: Context) -> Token:
        return Token.of(_numbers.setdefault(self.values, len(_numbers)), 32)
