"""The fields of an op's signature. On an instance, each reads its part of the operation."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, Protocol, TypeVar, overload

from foldcheck.errors import Unsupported
from foldcheck.ir import (
    I32,
    Attribute,
    IntArrayAttr,
    IntegerAttr,
    Operation,
    Region,
    Value,
    integer_attr,
    integers_of,
)
from foldcheck.semantics.attribute_kinds import Kind
from foldcheck.semantics.constraints import AnyType, Wanted, as_constraint

_T = TypeVar("_T")
_D = TypeVar("_D")
SEGMENTS = "operandSegmentSizes"
REQUIRED: Any = object()


class Declared(Protocol):
    """What a field needs of the `Op` that it is read on."""

    name: ClassVar[str]
    operand_fields: ClassVar["list[ValueField[Any]]"]
    result_fields: ClassVar["list[ValueField[Any]]"]
    region_fields: ClassVar["list[RegionField]"]
    has_only_single_operands: ClassVar[bool]
    has_only_single_results: ClassVar[bool]
    operation: Operation


class Field:
    name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.name or name


class ValueField(Field, Generic[_T]):
    """An operand or a result. `count` is `one`, `optional` or `variadic`."""

    def __init__(self, is_result: bool, wanted: Wanted, count: str) -> None:
        self.is_result = is_result
        self.constraint = as_constraint(wanted)
        self.count = count

    def __get__(self, op: Declared | None, owner: type) -> _T:
        found: Any = self
        if op is not None:
            fields = op.result_fields if self.is_result else op.operand_fields
            values = op.operation.results if self.is_result else op.operation.operands
            if not (op.has_only_single_results if self.is_result else op.has_only_single_operands):
                values = grouped(fields, values, op.operation)
            found = values[fields.index(self)]
        return found  # type: ignore[no-any-return]

    def __set__(self, op: Declared, value: _T) -> None:
        """Changes an operand in place, as a fold may."""
        if self.is_result:
            raise AttributeError(f"{self.name} is a result; return its replacement instead")
        operation = op.operation
        entries = grouped(op.operand_fields, operation.operands, operation)
        entries[op.operand_fields.index(self)] = value
        groups = as_groups(entries)
        operation.operands[:] = [each for group in groups for each in group]
        if SEGMENTS in operation.attributes:
            sizes = IntArrayAttr(tuple(map(len, groups)), I32)
            operation.attributes = {**operation.attributes, SEGMENTS: sizes}


def as_groups(entries: Sequence[Value | Sequence[Value] | None]) -> list[Sequence[Value]]:
    return [[entry] if isinstance(entry, Value) else entry or () for entry in entries]


class AttributeField(Field, Generic[_T]):
    def __init__(self, kind: Kind[Any], name: str, default: Any) -> None:
        self.kind = kind
        self.name = name
        self.default = default
        self.is_upcoming = self.must_be_own = False

    def __get__(self, op: Declared | None, owner: type) -> _T:
        found: Any = self
        if op is not None:
            given = op.operation.attributes.get(self.name)
            found = self.default if given is None else self.kind.read(given)
            if found is REQUIRED:
                raise Unsupported(f"{op.name} has no attribute {self.name}", op.name)
            if found is None and given is not None:
                raise unknown_value(op.name, self.name, given)
        return found  # type: ignore[no-any-return]

    def __set__(self, op: Declared, value: _T | Attribute) -> None:
        """Changes the attribute in place, as a fold may."""
        others = dict(op.operation.attributes)
        known = [*filter(None, [others.pop(self.name, None)]), *self.kind.options]
        if isinstance(value, int):
            known += [integer_attr(value, k.type) for k in known[:1] if isinstance(k, IntegerAttr)]
        spelt = (
            [value]
            if isinstance(value, Attribute)
            else [k for k in known if self.kind.read(k) == value]
        )
        if not spelt and value != self.default:
            raise ValueError(f"{self.name} cannot hold {value!r}; give it an Attribute")
        op.operation.attributes = others | {self.name: spelt[0]} if spelt else others


def unknown_value(op: str, key: str, given: Attribute) -> Unsupported:
    reason = f"{op} with {key} = {str(given)[:60]} has no meaning"
    return Unsupported(reason, op, f"a value of the attribute {key}")


class RegionField(Field):
    def __get__(self, op: Declared | None, owner: type) -> Region:
        found: Any = self if op is None else op.operation.regions[op.region_fields.index(self)]
        return found  # type: ignore[no-any-return]


def segment_sizes(fields: Sequence[ValueField[Any]], total: int, op: Operation) -> Sequence[int]:
    """How many of `total` values each field has."""
    counts = [field.count for field in fields]
    singles = counts.count("one")
    if singles >= len(fields) - 1:
        sizes: Sequence[int] = [1 if count == "one" else total - singles for count in counts]
        if total == singles or (total > singles and "variadic" in counts):
            return sizes
    else:
        key = "resultSegmentSizes" if fields[0].is_result else SEGMENTS
        sizes = (integers_of(op.attributes[key]) if key in op.attributes else None) or ()
    fits = len(sizes) == len(fields) and sum(sizes) == total
    for field, size in zip(fields, sizes, strict=False):
        fits &= size == 1 or (size == 0 and field.count != "one") or field.count == "variadic"
    if not fits or min(sizes, default=0) < 0:
        raise Unsupported(f"{op.name} does not have the operands and results it declares", op.name)
    return sizes


def grouped(fields: Sequence[ValueField[Any]], items: Sequence[Any], op: Operation) -> list[Any]:
    """An entry for each field: its item, a list if it is variadic, `None` if it is absent."""
    groups: list[Any] = []
    start = 0
    for field, size in zip(fields, segment_sizes(fields, len(items), op), strict=True):
        if field.count == "variadic":
            groups.append(list(items[start : start + size]))
        else:
            groups.append(items[start] if size else None)
        start += size
    return groups


def operand(wanted: Wanted = AnyType) -> ValueField[Value]:
    return ValueField(False, wanted, "one")


def optional_operand(wanted: Wanted = AnyType) -> ValueField[Value | None]:
    return ValueField(False, wanted, "optional")


def operands(wanted: Wanted = AnyType) -> ValueField[list[Value]]:
    return ValueField(False, wanted, "variadic")


def result(wanted: Wanted = AnyType) -> ValueField[Value]:
    return ValueField(True, wanted, "one")


def results(wanted: Wanted = AnyType) -> ValueField[list[Value]]:
    return ValueField(True, wanted, "variadic")


@overload
def attribute(kind: Kind[_T], *, name: str = "") -> AttributeField[_T]: ...
@overload
def attribute(kind: Kind[_T], *, name: str = "", default: _D) -> AttributeField[_T | _D]: ...
def attribute(kind: Kind[_T], *, name: str = "", default: Any = REQUIRED) -> AttributeField[Any]:
    """`name` is its key in the IR, if that is not the field's. A `default` makes it optional."""
    return AttributeField(kind, name, default)


def upcoming(field: AttributeField[_T]) -> AttributeField[_T]:
    """An optional attribute that is drawn only for an engine which is ahead of the releases."""
    field.is_upcoming = True
    return field


def if_own(field: AttributeField[_T]) -> AttributeField[_T]:
    """An attribute that not every op or release of a declaration has.

    Where it stands beside the op's properties, the engine takes it for a discardable one.
    """
    field.must_be_own = True
    return field


def region() -> RegionField:
    return RegionField()
