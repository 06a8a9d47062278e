"""Generators for the memory ops of `llvm`. Most accesses are to a slot on the stack, and fit it."""

from typing import NamedTuple

from foldcheck.dialects import Builder
from foldcheck.dialects.llvm import accesses, masked
from foldcheck.ir import (
    I1,
    I8,
    I32,
    I64,
    UNIT,
    Attribute,
    IntArrayAttr,
    OpaqueAttr,
    Operation,
    StringAttr,
    SymbolAttr,
    Type,
    TypeAttr,
    Value,
    dense_attr,
    integer_attr,
    integers_of,
    vector_type,
)
from foldcheck.ir.aggregates import POINTER, member_types
from foldcheck.semantics.memory.llvm_layout import natural_layout
from foldcheck.strategies.constant_values import draw_constant
from foldcheck.strategies.dialects.llvm.base import (
    Aggregates,
    Member,
    Storable,
    Verified,
    array_of,
    emit,
    position,
    struct_of,
)
from foldcheck.strategies.dialects.llvm.scalars import taken_apart
from foldcheck.strategies.operands.parts import definition, made_by

_DYNAMIC = -(1 << 31)


class Place(NamedTuple):
    pointer: Value
    type: Type
    """What is most likely there."""


def _pointee(pointer: Value) -> Type:
    """By the ops that made it. Of any other pointer, nothing is known."""
    op = made_by(pointer, "llvm.alloca", "llvm.getelementptr")
    stated, path = (
        op.attributes.get(key) if op else None for key in ("elem_type", "rawConstantIndices")
    )
    type = stated.value if isinstance(stated, TypeAttr) else I32
    for number in (integers_of(path) or ())[1:] if path else ():
        type = (member_types(type) or (type.element,))[max(number, 0)]
    return type


def slot(builder: Builder, type: Type | None = None) -> Place:
    """A new allocation, which is mostly written at once."""
    draw = builder.draw
    type = type or (Aggregates if draw.chance(0.5) else Storable).draw(builder)
    count = builder.constant(I32, 2 if draw.chance(0.05) else 1)
    aligned = {"alignment": integer_attr(16), "elem_type": TypeAttr(type)}
    place = Place(builder.emit("llvm.alloca", [count], [POINTER], aligned).result, type)
    if not draw.chance(0.2):
        _fill(builder, place)
    return place


def _fill(builder: Builder, place: Place) -> None:
    members, kind = member_types(place.type) or (), builder.draw.below(6)
    if kind == 5:
        _memset(builder, place)
    elif kind == 4 or not members:
        store(builder, place, place.type)
    else:
        for number in range(len(members)):
            _fill(builder, _inside(builder, place, number))


def _inside(builder: Builder, place: Place, number: int | None = None) -> Place:
    """A member of an aggregate. That of an array may be one that a value picks."""
    members, draw = member_types(place.type) or (), builder.draw
    path, dynamic = [0, draw.below(len(members)) if number is None else number], []
    type = members[path[1]]
    if number is None and place.type.text.startswith("!llvm.array") and draw.chance(0.25):
        path[1], dynamic = _DYNAMIC, [position(builder, len(members))]
    elif number is None and (deeper := member_types(type)) and draw.chance(0.5):
        path.append(draw.below(len(deeper)))
        type = deeper[path[2]]
    return Place(_offset(builder, place.pointer, place.type, path, dynamic), type)


def _offset(
    builder: Builder, base: Value, type: Type, path: list[int], dynamic: list[Value]
) -> Value:
    stated = {"elem_type": TypeAttr(type), "rawConstantIndices": IntArrayAttr(tuple(path), I32)}
    return emit(builder, "getelementptr", [base, dynamic], POINTER, **stated).result


def somewhere(builder: Builder) -> Place:
    """In a slot or an argument, at times in a member of it."""
    draw = builder.draw
    pointer = None if draw.chance(0.1) else builder.existing(lambda value: value.type is POINTER)
    if pointer is None and draw.chance(0.15):
        pointer = builder.argument(POINTER)
    place = Place(pointer, _pointee(pointer)) if pointer else slot(builder)
    while member_types(place.type) and not draw.chance(0.25):
        place = _inside(builder, place)
    return place


def _size(type: Type) -> int:
    return natural_layout(type).size


def _seen_as(builder: Builder, place: Place) -> Type:
    """At times another type, which mostly fits."""
    other = Storable.draw(builder) if builder.draw.chance(0.25) else place.type
    return other if _size(other) <= _size(place.type) or builder.draw.chance(0.1) else place.type


def _plain(builder: Builder) -> dict[str, Attribute]:
    return {"alignment": integer_attr(4 if builder.draw.chance(0.05) else 1)}


def load(builder: Builder, place: Place) -> Operation:
    return builder.emit("llvm.load", [place.pointer], [_seen_as(builder, place)], _plain(builder))


def store(builder: Builder, place: Place, type: Type | None = None) -> Operation:
    type = type or _seen_as(builder, place)
    value = builder.argument(type) if type is POINTER else builder.value(type)
    return builder.emit("llvm.store", [value, place.pointer], [], _plain(builder))


def _length(builder: Builder, *places: Place) -> Value:
    """Mostly all that fits."""
    size = min(_size(place.type) for place in places)
    return builder.constant(I32, builder.draw.below(size + 1) if builder.draw.chance(0.3) else size)


def _memset(builder: Builder, place: Place) -> Operation:
    operands = [place.pointer, builder.value(I8), _length(builder, place)]
    return emit(builder, "intr.memset", operands, isVolatile=integer_attr(0, I1))


class Access(Verified):
    """What is written is mostly read again, since nothing else shows it."""

    weight = 4

    def generate(self, builder: Builder) -> Operation:
        place = somewhere(builder)
        op = self.at(builder, place)
        if not op.results and not builder.draw.chance(0.15):
            while member_types(place.type) and builder.draw.chance(0.7):
                place = _inside(builder, place)
            load(builder, place)
        return op

    def at(self, builder: Builder, place: Place) -> Operation:
        return load(builder, place)


class Load(Access, of="llvm.load"):
    weight = 8


class Alloca(Access, of="llvm.alloca"):
    def generate(self, builder: Builder) -> Operation:
        pointer = slot(builder).pointer
        load(builder, somewhere(builder))
        return definition(pointer)


class Store(Access, of="llvm.store"):
    weight = 8

    def at(self, builder: Builder, place: Place) -> Operation:
        return store(builder, place)


class GetElementPtr(Access, of="llvm.getelementptr"):
    def at(self, builder: Builder, place: Place) -> Operation:
        step = Member.draw(builder)
        room = max(_size(place.type) // _size(step), 1)
        path = [_DYNAMIC if builder.draw.chance(0.5) else builder.draw.below(room)]
        dynamic = [position(builder, room)] if _DYNAMIC in path else []
        moved = Place(_offset(builder, place.pointer, step, path, dynamic), step)
        (store if builder.draw.chance(0.3) else load)(builder, moved)
        return definition(moved.pointer)


class Memset(Access, of=accesses.Memset):
    def at(self, builder: Builder, place: Place) -> Operation:
        return _memset(builder, place)


class Memmove(Access, of=accesses.Memmove):
    weight = 3

    def at(self, builder: Builder, place: Place) -> Operation:
        source = somewhere(builder) if builder.draw.chance(0.4) else slot(builder, place.type)
        operands = [place.pointer, source.pointer, _length(builder, place, source)]
        return self.emit(builder, operands, [], {"isVolatile": integer_attr(0, I1)})


class Atomic(Access, of=accesses.Atomic):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        is_exchange = self.name == "llvm.cmpxchg"
        value = builder.value(I32 if is_exchange else Member)
        place, aligned = slot(builder, value.type), {"alignment": integer_attr(_size(value.type))}
        if is_exchange:
            aligned |= dict.fromkeys(["success_ordering", "failure_ordering"], integer_attr(2))
            operands, type = [place.pointer, builder.value(I32), value], struct_of(I32, I1)
            op = taken_apart(builder, self.emit(builder, operands, [type], aligned))
        else:
            op = self.emit(builder, [place.pointer, value], [value.type], aligned)
        load(builder, place)
        return op


class Masked(Access, of=masked.Masked):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        draw, element, count = builder.draw, Member.draw(builder), builder.extent()
        place, row = slot(builder, array_of(count, element)), vector_type([count], element)
        where, mask = place.pointer, builder.value(row.with_element(I1))
        if self.op in (masked.Gather, masked.Scatter):
            lanes = dense_attr([draw.below(count) for _ in range(count)], row.with_element(I32))
            stated = {
                "elem_type": TypeAttr(element),
                "rawConstantIndices": IntArrayAttr((_DYNAMIC,), I32),
            }
            operands = [where, [builder.constant(lanes.type, lanes)]]
            where = emit(
                builder, "getelementptr", operands, row.with_element(POINTER), **stated
            ).result
        is_packed = self.op in (masked.ExpandLoad, masked.CompressStore)
        aligned = {} if is_packed else {"alignment": integer_attr(1, I32)}
        if issubclass(self.op, masked.MaskedLoad):
            return builder.emit(self.name, [where, mask, builder.value(row)], [row], aligned)
        op = builder.emit(self.name, [builder.value(row), where, mask], [], aligned)
        builder.emit("llvm.load", [place.pointer], [row], {"alignment": integer_attr(1)})
        return op


class Distance(Access, of=["llvm.ptrtoint", "llvm.inttoptr"]):
    """An address shows only beside another in its block, or as a pointer again."""

    weight = 1

    def at(self, builder: Builder, place: Place) -> Operation:
        address = emit(builder, "ptrtoint", [place.pointer], I64)
        if self.name == "llvm.inttoptr":
            again = self.emit(builder, address.results, [POINTER])
            load(builder, place._replace(pointer=again.result))
            return again
        end = emit(builder, "ptrtoint", [_offset(builder, place.pointer, place.type, [1], [])], I64)
        emit(builder, "sub", [end.result, address.result], I64)
        return address


class AddressOf(Access, of="llvm.mlir.addressof"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        type, is_constant = Member.draw(builder), builder.draw.chance(0.5)
        value = draw_constant(builder.draw, type)
        name = f"{'constant' if is_constant else 'global'}_{type}_{getattr(value, 'bits', 0)}"
        stated = {
            "sym_name": StringAttr(name),
            "global_type": TypeAttr(type),
            "linkage": OpaqueAttr("#llvm.linkage<external>"),
            "value": value,
            **({"constant": UNIT} if is_constant else {}),
        }
        builder.declare(Operation("llvm.mlir.global", attributes=stated, regions=[[]]))
        op = self.emit(builder, [], [POINTER], {"global_name": SymbolAttr(name)})
        if not is_constant and builder.draw.chance(0.5):
            store(builder, Place(op.result, type), type)
        load(builder, Place(op.result, type))
        return op
