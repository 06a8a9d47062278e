"""Small steps that any generator takes: reading what is there, and adding a plain op."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from foldcheck.dialects import Builder, Discard, Draw
from foldcheck.dialects.arith.comparisons import PREDICATES
from foldcheck.ir import (
    DYNAMIC,
    I1,
    Attribute,
    Block,
    IntArrayAttr,
    Operation,
    Region,
    Shape,
    Type,
    Value,
    integer_attr,
)
from foldcheck.semantics import registry

_T = TypeVar("_T")
Entry = int | Value
"""An offset, size or stride: static, or an operand."""


def made_by(value: Value, *names: str) -> Operation | None:
    return value.owner if value.owner and value.owner.name in names else None


def is_constant(value: Value) -> bool:
    return made_by(value, "arith.constant", "ub.poison") is not None


def literal(value: Value) -> Attribute | None:
    """What `value` is, if it is a constant."""
    return value.owner.attributes.get("value") if value.owner else None


def definition(value: Value) -> Operation:
    """The op of a value that was just made."""
    assert value.owner
    return value.owner


def earlier(builder: Builder, *names: str) -> list[Operation]:
    """The ops of these names in the current block, newest first."""
    return [op for op in reversed(builder.region[-1].operations) if op.name in names]


def add(builder: Builder, name: str, operands: Sequence[Value], *types: Type) -> Operation:
    """Adds an op that has no attributes."""
    if not builder.knows(name):
        raise Discard
    return builder.emit(name, operands, types)


def binary(builder: Builder, name: str, a: Value, b: Value) -> Value:
    return add(builder, f"arith.{name}", [a, b], a.type).result


def comparison(builder: Builder, a: Value, b: Value, predicate: int | None = None) -> Value:
    number = builder.draw.below(len(PREDICATES)) if predicate is None else predicate
    type = a.type.with_element(I1)
    return builder.emit("arith.cmpi", [a, b], [type], {"predicate": integer_attr(number)}).result


def grow_one_of(builder: Builder, names: Iterable[str]) -> None:
    """Adds a drawn instance of one of these ops, if the engine has any."""
    if ops := [op for op in map(registry.lookup, names) if op and builder.knows(op.name)]:
        builder.grow(1, ops)


def as_wide_as(builder: Builder, old: Type, accepts: Callable[[Type], bool]) -> Type:
    """Mostly another element type, since a cast to the same one only folds away."""
    width = getattr(old, "width", 0)
    if builder.draw.chance(0.9):
        with suppress(Discard):
            return builder.element(
                lambda x: x is not old and accepts(x) and getattr(x, "width", 0) == width
            )
    return old


def block_of(types: Iterable[Type]) -> Block:
    return Block([Value(type) for type in types])


def passing(builder: Builder, terminator: str, values: Sequence[Value]) -> Region:
    """A region that only yields values from outside."""
    with builder.inside(Block()) as region:
        builder.emit(terminator, values)
    return region


def static_part(entries: Sequence[Entry]) -> Shape:
    return tuple([None if isinstance(entry, Value) else entry for entry in entries])


def split(entries: Sequence[Entry]) -> tuple[IntArrayAttr, list[Value]]:
    """The attribute and the operands that state a list."""
    static = tuple([DYNAMIC if isinstance(entry, Value) else entry for entry in entries])
    return IntArrayAttr(static), [entry for entry in entries if isinstance(entry, Value)]


def joined(static: Sequence[int], dynamic: Iterable[Value]) -> list[Entry]:
    """Undoes `split`."""
    given = iter(dynamic)
    return [next(given) if n == DYNAMIC else n for n in static]


def shuffled(draw: Draw, items: Sequence[_T]) -> list[_T]:
    return [items[n] for n in draw.permutation(len(items))]


def factors(draw: Draw, product: int, count: int) -> tuple[int, ...]:
    """`count` numbers, or one if that is fewer, that multiply to `product`."""
    found = []
    for _ in range(count - 1):
        found.append(draw.divisor(product))
        product //= found[-1]
    return (*found, product)
