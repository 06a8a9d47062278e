from typing import ClassVar

import pytest

pytest.importorskip("xdsl")

from xdsl.dialect_interfaces.constant_materialization import ConstantMaterializationInterface
from xdsl.dialects.builtin import IntAttr, IntegerAttr, i8
from xdsl.interfaces import HasFolderInterface
from xdsl.ir import Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import (
    IRDLOperation,
    VarConstraint,
    base,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import ConstantLike, Pure

import foldcheck


@irdl_attr_definition
class DialType(ParametrizedAttribute, TypeAttribute):
    name = "dial.int"
    modulus: IntAttr

    @classmethod
    def parse_parameters(cls, parser):
        with parser.in_angle_brackets():
            return [IntAttr(parser.parse_integer())]

    def print_parameters(self, printer):
        printer.print_string(f"<{self.modulus.data}>")


class Dial(foldcheck.CustomType, name="dial.int"):
    modulus, storage = foldcheck.parameter(7, 100), foldcheck.ir.I8

    def allows(self, value):
        return value.ult(self.modulus)


class Literal(foldcheck.ConstantOp, name="dial.constant"):
    out = foldcheck.result(Dial)


@irdl_op_definition
class ConstantOp(IRDLOperation, HasFolderInterface):
    name = "dial.constant"
    value, result = prop_def(IntegerAttr), result_def(DialType)
    traits = traits_def(Pure(), ConstantLike())

    def fold(self):
        return (self.value,)


class Materializer(ConstantMaterializationInterface):
    def materialize_constant(self, value, type):
        return ConstantOp.create(result_types=[type], properties={"value": value})


def dialect(total):
    @irdl_op_definition
    class AddOp(IRDLOperation, HasFolderInterface):
        name = "dial.add"
        T: ClassVar = VarConstraint("T", base(DialType))
        lhs, rhs, result = operand_def(T), operand_def(T), result_def(T)
        traits = traits_def(Pure())

        @staticmethod
        def meaning(ctx, a, b, *, op):
            return (a + b).urem(Dial.of(op.results[0]).modulus)

        def fold(self):
            a, b = (ConstantLike.get_constant_value(value) for value in self.operands)
            if a is not None and b is not None:
                number = total(a.value.data + b.value.data, self.result.type.modulus.data)
                return (IntegerAttr(number, i8),)
            return (self.lhs,) if b is not None and b.value.data == 0 else None

    return Dialect("dial", [ConstantOp, AddOp], [DialType], [Materializer()])


def test_a_sound_folder_on_a_declared_type_is_proved():
    sound = dialect(lambda total, modulus: total % modulus)
    counts = foldcheck.verify(sound, examples=10, seed=1, out=None).tally.counts
    assert counts["proved"] > 20 and not counts["unsupported"]


def test_a_folder_that_misses_the_modulus_itself_is_wrong():
    unsound = dialect(lambda total, modulus: total - modulus * (total > modulus))
    with pytest.raises(AssertionError, match=r"wrong: dial\.add"):
        foldcheck.verify(unsound, examples=10, seed=1, out=None)
