"""Mutations of an op's name, flags, numbers, lists and maps."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from foldcheck.dialects import Discard, Op
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    DYNAMIC,
    AffineMap,
    AffineSet,
    ArrayAttr,
    IntArrayAttr,
    IntegerAttr,
    Operation,
    TensorType,
    Value,
    is_constant,
)
from foldcheck.semantics import registry
from foldcheck.semantics.fields import REQUIRED, AttributeField
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.mutations.mutant import Mutant
from foldcheck.strategies.near_attributes import STRUCTURAL, near_attributes


def _flags(mutant: Mutant) -> list[tuple[Operation, AttributeField[Any]]]:
    return [
        (op, field)
        for op in mutant.ops
        for field in getattr(registry.lookup(op.name), "attribute_fields", ())
        if field.kind.options and mutant.grammar.accepts_attribute(op.name, field.name)
    ]


def flag_all(mutant: Mutant) -> None:
    """Each op takes the same option of one kind of flag."""
    _set_flags(mutant, lambda ops: ops)


def flag_one(mutant: Mutant) -> None:
    """Only one op has the flag, most often the last: what it promises holds for no other."""
    _set_flags(mutant, lambda ops: [mutant.draw.pick([*ops, ops[-1]])])


def _set_flags(mutant: Mutant, chosen: Callable[[list[Operation]], list[Operation]]) -> None:
    places = [(op, field) for op, field in _flags(mutant) if field.default is not REQUIRED]
    field = mutant.draw.pick(places)[1]
    ops = [op for op, other in places if (other.kind, other.name) == (field.kind, field.name)]
    flagged, option = chosen(ops), mutant.draw.pick(field.kind.options)
    for op in ops:
        others = {key: old for key, old in op.attributes.items() if key != field.name}
        op.attributes = others | {field.name: option} if op in flagged else others


def other_flag(mutant: Mutant) -> None:
    draw, places = mutant.draw, _flags(mutant)
    op, field = draw.pick(places)
    option = draw.pick(field.kind.options)
    # Many rewrites need one flag on every op of the chain.
    everywhere = draw.chance(0.5)
    for other, other_field in places:
        if (other is op and other_field is field) or (
            everywhere and other_field.kind is field.kind
        ):
            attributes = {**other.attributes, other_field.name: option}
            if other.attributes.get(other_field.name) == option and field.default is not REQUIRED:
                del attributes[other_field.name]
            other.attributes = attributes


def other_op(mutant: Mutant, liked: Sequence[type[Op]] = ()) -> None:
    op = mutant.draw.pick(
        [op for op in mutant.ops if op.operands and op.results and not op.regions]
    )
    own = registry.lookup(op.name)
    others = [
        cls
        for cls in liked or registry.all_ops(op.dialect)
        if cls is not own and own and (cls.__base__ is own.__base__ or cls.lanewise & own.lanewise)
    ]
    op.name = fitting(mutant, op, others)


def fitting(mutant: Mutant, op: Operation, classes: Sequence[type[Op]]) -> str:
    """The name of one of `classes` that takes and gives what `op` does."""
    others = [cls for cls in classes if cls.lanewise or op.name]
    while True:
        others.remove(cls := mutant.draw.pick(others))
        needed = {field.name for field in cls.attribute_fields if field.default is REQUIRED}
        if needed <= op.attributes.keys() and can_generate(cls) and mutant.grammar.knows(cls.name):
            with suppress(Unsupported):
                cls(op).check()
                return cls.name


def _is_choice(op: Operation, key: str) -> bool:
    """Whether it is a number that stands for one of a few options, such as a predicate."""
    fields = getattr(registry.lookup(op.name), "attribute_fields", ())
    is_listed = any(field.name == key and field.kind.options for field in fields)
    return is_listed and isinstance(op.attributes[key], IntegerAttr)


def other_indexing(mutant: Mutant) -> None:
    """An argument is read in another order or along fewer loops, and changes shape to suit."""
    draw = mutant.draw
    op, maps, place, map, old = draw.pick([
        (op, list(given.items), place, map, value.type)
        for op in mutant.ops
        if isinstance(given := op.attributes.get("indexing_maps"), ArrayAttr)
        for place, (value, map) in enumerate(zip(op.operands[:-1], given.items, strict=False))
        if isinstance(map, AffineMap) and isinstance(value.type, TensorType) and not value.owner
        if value.type.rank == len(map.results) > 0
    ])  # fmt: skip
    if len(op.results) != 1:
        raise Discard
    order = draw.permutation(old.rank) if old.rank > 2 else [*reversed(range(old.rank))]
    if old.rank == 1 or draw.chance(0.3):
        del order[draw.below(old.rank)]
    new = Value(old.with_shape([old.shape[n] for n in order]))
    mutant.add_arguments([new])
    maps[place] = replace(map, results=tuple(map.results[n] for n in order))
    op.operands[place] = new
    op.attributes = {**op.attributes, "indexing_maps": ArrayAttr(tuple(maps))}


def other_numbers(mutant: Mutant) -> None:
    """Axes, steps, offsets, positions, permutations and maps."""
    op, key = mutant.draw.pick([
        (op, key)
        for op in mutant.ops
        if not is_constant(op)
        for key, value in op.attributes.items()
        if isinstance(value, ArrayAttr | IntArrayAttr | IntegerAttr | AffineMap | AffineSet)
        if not STRUCTURAL.search(key) and not _is_choice(op, key)
    ])  # fmt: skip
    new = mutant.draw.pick(near_attributes(op.attributes[key], mutant.draw))
    op.attributes = {**op.attributes, key: new}


def plain_slices(mutant: Mutant) -> None:
    """Slices start at 0 and step by 1, as most rules for them ask."""
    for op in mutant.ops:
        for key, number in (("static_offsets", 0), ("static_strides", 1)):
            if isinstance(old := op.attributes.get(key), IntArrayAttr):
                values = tuple([n if n == DYNAMIC else number for n in old.values])
                op.attributes = {**op.attributes, key: replace(old, values=values)}
