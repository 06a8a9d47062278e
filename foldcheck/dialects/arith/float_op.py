"""What all ops with fastmath flags share: the flags, and operands of the kinds that folds seek."""

from collections.abc import Mapping, Sequence

from foldcheck.dialects import Builder, Op
from foldcheck.dialects.arith.float_lanes import fastmath
from foldcheck.ir import Attribute, Operation, Region, Type, Value
from foldcheck.semantics.constraints import Bindings

_AIMS = ("any",) * 5 + ("constant", "constants", "constants", "repeated", "same")


class FloatOp(Op):
    flags = fastmath()

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        """At times: constants on the right, once or twice in a row; only constants; one value."""
        aim = builder.draw.pick(_AIMS)
        first, *others = [field.constraint for field in cls.operand_fields]
        if aim == "any":
            return super().generate(builder)
        value = (
            builder.constant(first.draw(builder)) if aim == "constants" else builder.value(first)
        )
        bindings: Bindings = {first: value.type}
        types = [constraint.given(bindings).draw(builder) for constraint in others]
        results = [field.constraint.given(bindings).draw(builder) for field in cls.result_fields]

        def applied(value: Value) -> Operation:
            rest = [
                value if aim == "same" and type is value.type else builder.constant(type)
                for type in types
            ]
            return cls.emit(builder, [value, *rest], results)

        op = applied(value)
        return applied(op.results[0]) if aim == "repeated" and results[0] is value.type else op

    @classmethod
    def emit(
        cls,
        builder: Builder,
        operands: Sequence[Value | Sequence[Value] | None],
        result_types: Sequence[Type],
        attributes: Mapping[str, Attribute] | None = None,
        regions: Sequence[Region] = (),
    ) -> Operation:
        """Often with the flags of the op before: a rewrite of two ops asks them of both."""
        producer = operands[0].owner if isinstance(operands[0], Value) else None
        flags = producer and producer.attributes.get("fastmath")
        if flags and builder.accepts(cls.name, "fastmath") and builder.draw.chance(0.5):
            attributes = {"fastmath": flags, **(attributes or {})}
        return super().emit(builder, operands, result_types, attributes, regions)
