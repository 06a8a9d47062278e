"""Generators for the `arith` dialect."""

from collections.abc import Mapping, Sequence

from foldcheck.dialects import AnyType, Builder, IntLike
from foldcheck.dialects.arith import float_casts, float_op
from foldcheck.dialects.arith.float_casts import is_as_wide_but_other
from foldcheck.ir import (
    I1,
    Attribute,
    IntegerAttr,
    Operation,
    Region,
    TensorType,
    Type,
    Value,
    VectorType,
)
from foldcheck.semantics.constraints import Bindings, is_fixed_integer, is_float, width_of
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import as_wide_as, definition, literal


class Select(Generator, of="arith.select"):
    def generate(self, builder: Builder) -> Operation:
        draw = builder.draw
        condition = builder.existing(lambda value: value.type is I1) if draw.chance(0.7) else None
        compared = condition.owner.operands if condition and condition.owner else []
        first = draw.pick(compared) if compared and draw.chance(0.6) else builder.value(AnyType)
        second = builder.value(first.type)
        if condition is None:
            by_lane = isinstance(first.type, VectorType | TensorType) and draw.chance(0.6)
            condition = builder.value(first.type.with_element(I1) if by_lane else I1)
        arms = [second, first] if draw.chance(0.5) else [first, second]
        return self.emit(builder, [condition, *arms], [first.type])


class Constant(Generator, of="arith.constant"):
    def generate(self, builder: Builder) -> Operation:
        return definition(builder.constant(IntLike.draw(builder)))


_AIMS = ("any",) * 5 + ("constant", "constants", "constants", "repeated", "same")


class FloatOp(Generator, of=float_op.FloatOp):
    def generate(self, builder: Builder) -> Operation:
        """At times: constants on the right, once or twice in a row; only constants; one value."""
        aim = builder.draw.pick(_AIMS)
        first, *others = [field.constraint for field in self.op.operand_fields]
        if aim == "any":
            return super().generate(builder)
        value = (
            builder.constant(first.draw(builder)) if aim == "constants" else builder.value(first)
        )
        bindings: Bindings = {first: value.type}
        types = [constraint.given(bindings).draw(builder) for constraint in others]
        results = [
            field.constraint.given(bindings).draw(builder) for field in self.op.result_fields
        ]

        def applied(value: Value) -> Operation:
            rest = [
                value if aim == "same" and type is value.type else builder.constant(type)
                for type in types
            ]
            return self.emit(builder, [value, *rest], results)

        op = applied(value)
        return applied(op.results[0]) if aim == "repeated" and results[0] is value.type else op

    def instance(
        self,
        builder: Builder,
        operands: Sequence[Value | Sequence[Value] | None],
        result_types: Sequence[Type],
        attributes: Mapping[str, Attribute] | None = None,
        regions: Sequence[Region] = (),
    ) -> Operation:
        """Often with the flags of the op before: a rewrite of two ops asks them of both."""
        producer = operands[0].owner if isinstance(operands[0], Value) else None
        flags = producer and producer.attributes.get("fastmath")
        if flags and builder.accepts(self.name, "fastmath") and builder.draw.chance(0.5):
            attributes = {"fastmath": flags, **(attributes or {})}
        return super().instance(builder, operands, result_types, attributes, regions)


class ConvertF(FloatOp, of="arith.convertf"):
    def generate(self, builder: Builder) -> Operation:
        # The wider formats have no other of their width.
        source = builder.element(lambda type: is_float(type) and width_of(type) in (6, 8, 16))
        target = builder.element(lambda new: is_as_wide_but_other(source, new))
        is_constant = builder.draw.chance(0.5)
        value = builder.constant(source) if is_constant else builder.value(source)
        return self.emit(builder, [value], [target])


class Scaling(FloatOp, of=float_casts.Scaling):
    weight = 1


class Bitcast(Generator, of="arith.bitcast"):
    def generate(self, builder: Builder) -> Operation:
        source = builder.value(self.op.operand_fields[0].constraint)
        element = as_wide_as(
            builder, source.type.element, lambda x: is_float(x) or is_fixed_integer(x)
        )
        return self.emit(builder, [source], [source.type.with_element(element)])


_SHIFTS = ["arith.shli", "arith.shrsi", "arith.shrui"]
_DIVISIONS = [
    f"arith.{name}"
    for name in ("divsi", "divui", "ceildivsi", "ceildivui", "floordivsi", "remsi", "remui")
]


def _steered(builder: Builder, op: Operation, *, is_shift: bool) -> Operation:
    """Mostly replaces a constant amount or divisor that would leave nothing defined to judge."""
    rhs = op.operands[1]
    value = literal(rhs)
    lanes = [value.bits] if isinstance(value, IntegerAttr) else getattr(value, "elements", ())
    width = width_of(rhs.type.element)
    spoils = any(lane >= width if is_shift else lane == 0 for lane in lanes)
    if spoils and not builder.draw.chance(0.1):
        others = (1, width - 1, width // 2, width - 8, 2, 3) if is_shift else (1, -1, 2, 3)
        op.operands[1] = builder.constant(
            rhs.type, builder.draw.pick(others) % (width if is_shift else 2**width)
        )
    return op


class Shift(Generator, of=_SHIFTS):
    def generate(self, builder: Builder) -> Operation:
        return _steered(builder, super().generate(builder), is_shift=True)


class Division(Generator, of=_DIVISIONS):
    def generate(self, builder: Builder) -> Operation:
        return _steered(builder, super().generate(builder), is_shift=False)
