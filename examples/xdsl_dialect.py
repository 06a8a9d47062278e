"""A new xDSL dialect with a wrong folder: `pytest examples/xdsl_dialect.py` shows it."""

from typing import ClassVar

from xdsl.dialects.builtin import IntegerAttr, IntegerType
from xdsl.interfaces import HasFolderInterface
from xdsl.ir import Dialect
from xdsl.irdl import (
    IRDLOperation,
    VarConstraint,
    base,
    irdl_op_definition,
    operand_def,
    result_def,
    traits_def,
)
from xdsl.traits import ConstantLike, Pure

import foldcheck


@irdl_op_definition
class AverageOp(IRDLOperation, HasFolderInterface):
    """The mean of two unsigned integers, rounded down."""

    name = "pixel.average"
    T: ClassVar = VarConstraint("T", base(IntegerType))
    lhs = operand_def(T)
    rhs = operand_def(T)
    result = result_def(T)
    traits = traits_def(Pure())

    @staticmethod
    def meaning(ctx, a, b):
        wide = a.width + 1
        return ((a.zext(wide) + b.zext(wide)) >> 1).trunc(a.width)

    def fold(self):
        if self.lhs is self.rhs:
            return (self.lhs,)
        a, b = (ConstantLike.get_constant_value(value) for value in self.operands)
        if isinstance(a, IntegerAttr) and isinstance(b, IntegerAttr):
            # The bug: xDSL stores a signless constant as a signed number.
            return (IntegerAttr((a.value.data + b.value.data) // 2, a.type),)
        return None


Pixel = Dialect("pixel", [AverageOp])


def test_pixel():
    foldcheck.verify(Pixel)
