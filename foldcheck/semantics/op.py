"""An op's one declaration: its signature, its meaning, and how to generate it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from foldcheck.errors import UnknownAttribute, Unsupported
from foldcheck.ir import I32, Attribute, IntArrayAttr, Operation, Region, Type, Value
from foldcheck.semantics import registry
from foldcheck.semantics.attribute_kinds import Integers, Kind
from foldcheck.semantics.building import Builder, Discard
from foldcheck.semantics.constraints import Bindings, Derived
from foldcheck.semantics.fields import (
    REQUIRED,
    SEGMENTS,
    AttributeField,
    Field,
    RegionField,
    ValueField,
    as_groups,
    grouped,
    segment_sizes,
    unknown_value,
)


class Op:
    """Subclass it with `name="dialect.op"`. A subclass with no name shares fields among ops.

    `meaning(self, ctx, *operands)` takes a datum for each operand field: a list for a variadic
    one, and `None` for an absent one. It returns a datum, a sequence of them, or `None` if the op
    has no results. A `lanewise` meaning is written for scalars, and is applied to each lane of
    vectors and tensors.
    """

    name: ClassVar[str] = ""
    lanewise: ClassVar[bool] = True
    terminator: ClassVar[bool] = False
    """A terminator with no meaning hands its operands to the op around it."""
    generated: ClassVar[bool] = True
    """False for an op that only other ops' generators, or none, can place."""
    body_is_implied: ClassVar[bool] = False
    """Whether its name fixes its region, so that nothing may change the region alone."""
    weight: ClassVar[int] = 4
    """How often it is drawn, beside other ops. Lower it where many ops share one folder."""
    can_prove: ClassVar[bool] = True
    """False where the best verdict is `tested`, unless both sides compute the same."""
    meaning: ClassVar[Callable[..., Any] | None] = None

    operand_fields: ClassVar[list[ValueField[Any]]] = []
    result_fields: ClassVar[list[ValueField[Any]]] = []
    attribute_fields: ClassVar[list[AttributeField[Any]]] = []
    region_fields: ClassVar[list[RegionField]] = []
    can_generate: ClassVar[bool] = False
    has_only_single_operands: ClassVar[bool] = True
    has_only_single_results: ClassVar[bool] = True
    _attribute_kinds: ClassVar[dict[str, Kind[Any]]] = {}
    _well_typed: ClassVar[set[tuple[Any, ...]]] = set()

    def __init_subclass__(cls, *, name: str = "") -> None:
        members = {key: item for base in reversed(cls.__mro__) for key, item in vars(base).items()}
        fields = [member for member in members.values() if isinstance(member, Field)]
        values = [field for field in fields if isinstance(field, ValueField)]
        cls.operand_fields = [field for field in values if not field.is_result]
        cls.result_fields = [field for field in values if field.is_result]
        cls.attribute_fields = [field for field in fields if isinstance(field, AttributeField)]
        cls.region_fields = [field for field in fields if isinstance(field, RegionField)]
        cls.has_only_single_operands = all(field.count == "one" for field in cls.operand_fields)
        cls.has_only_single_results = all(field.count == "one" for field in cls.result_fields)
        cls._attribute_kinds = {SEGMENTS: Integers} | {f.name: f.kind for f in cls.attribute_fields}
        cls._well_typed = set()
        drawable = all(f.kind.options or f.default is not REQUIRED for f in cls.attribute_fields)
        has_generator = members["generate"] is not vars(Op)["generate"]
        by_signature = drawable and not cls.region_fields and not cls.terminator
        cls.can_generate = cls.generated and (has_generator or by_signature)
        if name:
            cls.name = name
            registry.register(cls)

    def __init__(self, operation: Operation) -> None:
        self.operation = operation

    def check(self) -> None:
        """Raises `Unsupported` unless the operation fits the signature."""
        op = self.operation
        if len(op.regions) < len(self.region_fields):
            raise Unsupported(f"{op.name} does not have the regions that it declares", op.name)
        signature: list[Any] = [len(op.operands)]
        for value in op.operands + op.results:
            signature.append(value.type)
        for key, given in op.attributes.items():
            kind = self._attribute_kinds.get(key)
            if kind is None:
                reason = f"the attribute {key} of {op.name} has no meaning"
                raise UnknownAttribute(reason, op.name, f"the attribute {key}")
            if kind.read(given) is None:
                raise unknown_value(op.name, key, given)
            if key == SEGMENTS:
                signature.append(given)
        if tuple(signature) not in self._well_typed:
            if not self._types_fit():
                types = [value.type for value in op.operands + op.results]
                reason = f"{op.name} has no meaning on {', '.join(dict.fromkeys(map(str, types)))}"
                raise Unsupported(reason, op.name)
            self._well_typed.add(tuple(signature))

    def _types_fit(self) -> bool:
        op = self.operation
        typed = [
            (field.constraint, value.type)
            for fields, values in (
                (self.operand_fields, op.operands),
                (self.result_fields, op.results),
            )
            for field, value in zip(self.spread(fields, len(values), op), values, strict=True)
        ]
        bindings: Bindings = {}
        for constraint, type in sorted(typed, key=lambda pair: isinstance(pair[0], Derived)):
            if not constraint.given(bindings).accepts(type):
                return False
            bindings[constraint] = type
        return True

    @staticmethod
    def spread(fields: list[ValueField[Any]], total: int, op: Operation) -> list[ValueField[Any]]:
        """The field of each of `total` values."""
        sizes = segment_sizes(fields, total, op)
        return [field for field, size in zip(fields, sizes, strict=True) for _ in range(size)]

    def by_field(self, items: Sequence[Any]) -> Sequence[Any]:
        """One item for each operand, grouped as `meaning` takes them."""
        if self.has_only_single_operands:
            return items
        return grouped(self.operand_fields, items, self.operation)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        """Adds one drawn instance. Override it where the signature does not say what is valid."""
        draw, fields = builder.draw, cls.operand_fields
        order = sorted(fields, key=lambda field: isinstance(field.constraint, Derived))
        # The operand drawn first continues the chain of ops, so at times let that be another.
        if len(order) > 1 and order[0].constraint is order[1].constraint and draw.chance(0.3):
            order[:2] = order[1], order[0]
        bindings: Bindings = {}
        values: dict[ValueField[Any], list[Value]] = {field: [] for field in fields}
        for field in order:
            for _ in range(_draw_count(builder, field)):
                values[field].append(builder.value(field.constraint.given(bindings)))
                bindings[field.constraint] = values[field][-1].type
        types = []
        for field in cls.result_fields:
            for _ in range(_draw_count(builder, field)):
                types.append(field.constraint.given(bindings).draw(builder))
                bindings[field.constraint] = types[-1]
        return cls.emit(builder, list(values.values()), types)

    @classmethod
    def emit(
        cls,
        builder: Builder,
        operands: Sequence[Value | Sequence[Value] | None],
        result_types: Sequence[Type],
        attributes: Mapping[str, Attribute] | None = None,
        regions: Sequence[Region] = (),
    ) -> Operation:
        """Adds an instance, given an entry for each operand field. Other attributes are drawn."""
        if not builder.knows(cls.name):
            raise Discard
        groups = as_groups(operands)
        chosen = dict(attributes or {})
        for field in cls.attribute_fields:
            if field.name in chosen or not field.kind.options:
                continue
            if field.default is REQUIRED or (
                builder.accepts(cls.name, field.name) and builder.draw.chance(0.4)
            ):
                chosen[field.name] = builder.draw.pick(field.kind.options)
        if (
            not cls.has_only_single_operands
            and sum(f.count != "one" for f in cls.operand_fields) > 1
        ):
            chosen[SEGMENTS] = IntArrayAttr(tuple(map(len, groups)), I32)
        flat = [value for group in groups for value in group]
        return builder.emit(cls.name, flat, result_types, chosen, regions)


def _draw_count(builder: Builder, field: ValueField[Any]) -> int:
    if field.count == "one":
        return 1
    return builder.draw.pick((0, 1) if field.count == "optional" else (1, 2, 2, 3, 3, 4, 5))
