"""An op's one declaration: its signature and its meaning."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, Self

from foldcheck.errors import UnknownAttribute, Unsupported
from foldcheck.ir import Attribute, Operation, Region, Type, Value
from foldcheck.ir.dialect_names import MLIR_DIALECTS
from foldcheck.ir.program import RETURNS_FROM_ANYWHERE
from foldcheck.ir.syntax import SHADOWED, WHOLE_PROPERTIES
from foldcheck.semantics.attribute_kinds import Integers, Kind
from foldcheck.semantics.building import Builder
from foldcheck.semantics.constraints import Bindings, Derived
from foldcheck.semantics.fields import (
    SEGMENTS,
    AttributeField,
    Field,
    RegionField,
    ValueField,
    grouped,
    segment_sizes,
    unknown_value,
)

built_in: dict[str, "type[Op]"] = {}
declared_by_users: dict[str, "type[Op]"] = {}
"""The declarations loaded so far, by name. `registry` finds the others."""


class Op:
    """Subclass it with `name="dialect.op"`. A subclass with no name shares fields among ops.

    `meaning(self, ctx, *operands)` takes a datum for each operand field: a list for a variadic
    one, and `None` for an absent one. It returns a datum, a sequence of them, or `None` if the op
    has no results. A `lanewise` meaning is written for scalars, and is applied to each lane of
    vectors and tensors.
    """

    name: ClassVar[str] = ""
    lanewise: ClassVar[bool] = True
    generated: ClassVar[bool] = True
    """False where the fields do not say which instances are valid, so that none is drawn."""
    is_upcoming: ClassVar[bool] = False
    """Unless it is asked for alone, it is drawn only for an engine that is ahead of releases."""
    terminator: ClassVar[bool] = False
    """A terminator with no meaning hands its operands to the op around it."""
    pure: ClassVar[bool] = False
    """It returns, and does nothing but give its results. So it goes once they are unused."""
    commutative: ClassVar[bool] = False
    """The embedded engine then moves its constant operands to the right."""
    body_is_implied: ClassVar[bool] = False
    """Whether its name fixes its region, so that nothing may change the region alone."""
    can_prove: ClassVar[bool] = True
    """False where the best verdict is `tested`, unless both sides compute the same."""
    takes_any_rank: ClassVar[bool] = False
    """Whether its meaning is right for an unranked operand whose rank is left open."""
    owns_plain_attributes: ClassVar[bool] = False
    """Whether an attribute with no dot in its name means something even outside the properties."""
    may_hold_a_return: ClassVar[bool] = False
    """Whether its meaning tells a return from the function from the end of its own region."""
    meaning: ClassVar[Callable[..., Any] | None] = None

    operand_fields: ClassVar[list[ValueField[Any]]] = []
    result_fields: ClassVar[list[ValueField[Any]]] = []
    attribute_fields: ClassVar[list[AttributeField[Any]]] = []
    region_fields: ClassVar[list[RegionField]] = []
    has_only_single_operands: ClassVar[bool] = True
    has_only_single_results: ClassVar[bool] = True
    _attribute_kinds: ClassVar[dict[str, Kind[Any]]] = {}
    _must_be_own: ClassVar[frozenset[str]] = frozenset()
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
        cls._must_be_own = frozenset(f.name for f in cls.attribute_fields if f.must_be_own)
        cls._well_typed = set()
        if name:
            cls.name = name
            register(cls)

    def __init__(self, operation: Operation) -> None:
        self.operation = operation

    @classmethod
    def defining(cls, value: Value) -> Self | None:
        """The op that gives `value`, with its fields, if it is one of these."""
        return cls(value.owner) if value.owner and value.owner.name == cls.name else None

    @property
    def unread(self) -> Hashable:
        """What the meaning passes over, though it may matter. It must stay with the same op."""
        return None

    @property
    def is_local(self) -> bool:
        """False if its meaning rests on other ops than through its operands' values and memory.

        A function with such an op is only proved whole.
        """
        return True

    def check(self, *, has_properties: bool = False) -> None:
        """Raises `Unsupported` unless the operation fits the signature."""
        op = self.operation
        if len(op.regions) < len(self.region_fields):
            raise Unsupported(f"{op.name} does not have the regions that it declares", op.name)
        if op.regions and not self.may_hold_a_return and _holds_a_return(op):
            raise Unsupported(f"a region of {op.name} returns from the function", op.name)
        signature: list[Any] = [len(op.operands)]
        for value in op.operands + op.results:
            signature.append(value.type)
        for key, given in op.attributes.items():
            kind = self._attribute_kinds.get(key)
            if kind is None and self._is_discardable(key, has_properties):
                continue
            is_foreign = key in self._must_be_own and op.properties and key not in op.properties
            if kind is None or is_foreign:
                reason = f"the attribute {key} of {op.name} has no meaning"
                raise UnknownAttribute(reason, op.name, f"the attribute {key}")
            if kind.read(given) is None:
                raise unknown_value(op.name, key, given)
            if key == SEGMENTS:
                signature.append(given)
        types_fit = (seen := tuple(signature)) in self._well_typed
        if not types_fit and (types_fit := self._types_fit()):
            self._well_typed.add(seen)
        if not types_fit or not self.is_valid():
            types = ", ".join(dict.fromkeys(str(value.type) for value in op.operands + op.results))
            raise Unsupported(f"{op.name} has no meaning on {types}", op.name)

    def _is_discardable(self, key: str, has_properties: bool) -> bool:
        """Whether an attribute is plainly none of the op's own, nor of a dialect that MLIR has."""
        dialect, dot, _ = key.partition(".")
        if key in self.operation.properties or key.startswith((WHOLE_PROPERTIES, SHADOWED)):
            return False
        if dot:
            return dialect not in MLIR_DIALECTS and dialect != self.operation.dialect
        is_told_apart = has_properties or bool(self.operation.properties)
        return is_told_apart and is_built_in(type(self)) and not self.owns_plain_attributes

    def is_valid(self) -> bool:
        """The op's verifier: override it for what the fields cannot say. They hold already."""
        return True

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
        return builder.generate(cls)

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
        return builder.instance(cls, operands, result_types, attributes, regions)


def _holds_a_return(op: Operation) -> bool:
    ends = (end for region in op.regions for block in region for end in block.operations[-1:])
    return any(end.name in RETURNS_FROM_ANYWHERE for end in ends)


def is_built_in(op: type[Op]) -> bool:
    return op.__module__.startswith("foldcheck.dialects.")


def register(op: type[Op]) -> None:
    (built_in if is_built_in(op) else declared_by_users)[op.name] = op
