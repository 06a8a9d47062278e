"""A function's own variables. A pointer that comes from elsewhere has no meaning.

No op shows how a variable is laid out, so each scalar has a slot of one size.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from foldcheck.dialects import (
    Context,
    attribute,
    integer,
    operand,
    operands,
    optional_operand,
    result,
    spelled,
)
from foldcheck.dialects.spirv.composites import part_types, parts_of
from foldcheck.dialects.spirv.signatures import (
    Instruction,
    ScalarInt,
    Vectors,
    composed,
    count_of,
    is_scalar,
)
from foldcheck.errors import ReadError, Unsupported
from foldcheck.ir import I8, I32, Type, parse_type
from foldcheck.ir.aggregates import Array, Struct, composition
from foldcheck.reasons import Reading
from foldcheck.semantics.memory.pointers import accessed, moved, pointer_into, view_at
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.threads import Use
from foldcheck.semantics.uninterpreted import run_uninterpreted
from foldcheck.terms import FALSE, Datum, Int, Lane
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.data import lane_class
from foldcheck.terms.shaped import index

_SLOT = 8
_LARGEST = 1 << 40
_START, _END = "!spirv.ptr<", ", Function>"


def pointer_to(type: Type) -> Type:
    return parse_type(f"{_START}{type}{_END}")


@lru_cache(maxsize=1024)
def pointee(pointer: Type) -> Type | None:
    """Of a pointer of the storage class `Function`, if it is made of numbers and booleans."""
    if not (pointer.text.startswith(_START) and pointer.text.endswith(_END)):
        return None
    try:
        type = parse_type(pointer.text[len(_START) : -len(_END)])
    except ReadError:
        return None
    return type if 0 < _size(type) < _LARGEST else None


def _parts(type: Type) -> Array | Struct | None:
    return Array(count_of(type), type.element) if Vectors.accepts(type) else composition(type)


def _size(type: Type) -> int:
    """0 where it is not known."""
    if isinstance(parts := _parts(type), Array):
        return parts.length * _size(parts.element)
    if parts is None:
        return _SLOT * is_scalar(type)
    sizes = [*map(_size, parts.members)]
    return sum(sizes) * all(sizes)


def _places(pointer: MemRef, type: Type) -> Iterator[tuple[MemRef, Type]]:
    for part in part_types(type):
        yield pointer, part
        pointer = moved(pointer, index(_size(part)))


def _load(ctx: Context, pointer: MemRef, type: Type) -> Any:
    if not is_scalar(type):
        parts = [_load(ctx, *place) for place in _places(pointer, type)]
        return composed(parts) if Vectors.accepts(type) else Aggregate(parts)
    view = accessed(ctx, ctx.memory, view_at(pointer, type), Use.READ)
    lane = ctx.memory.read(ctx, view, ())
    if lane.poison is FALSE:
        return lane
    # Memory holds poison where nothing was written, and each load of that may give any value.
    held = lane_class(type).build(type, lambda *_: (lane.parts()[0][0], FALSE))
    return ctx.any_value(type, "load").merge(lane.poison, held)


def _store(ctx: Context, pointer: MemRef, type: Type, value: Datum) -> None:
    if isinstance(value, Lane):
        # A load would turn poison into some value, which no rewrite has to keep.
        ctx.undefined_for_a_witness_if(value.poison, Reading.SPIRV_POISON)
        view = accessed(ctx, ctx.memory, view_at(pointer, type), Use.WRITE)
        ctx.memory.write(ctx, view, (), value)
        return
    for place, part in zip(_places(pointer, type), parts_of(value), strict=True):
        _store(ctx, *place, part)


def _is_value(type: Type | None) -> bool:
    """Whether it is small enough to be loaded or stored whole."""
    return type is not None and (is_scalar(type) or bool(part_types(type)))


class Variable(Instruction, name="spirv.Variable"):
    lanewise = False
    initializer = optional_operand()
    out = result()
    storage_class = attribute(spelled("#spirv.storage_class<{}>", "Function"))

    def is_valid(self) -> bool:
        type = pointee(self.out.type)
        if self.initializer is None:
            return type is not None
        return self.initializer.type is type and _is_value(type)

    def meaning(self, ctx: Context, initializer: Datum | None) -> MemRef:
        type: Any = pointee(self.out.type)
        shape, strides = (index(_size(type)),), (index(1),)
        made = ctx.memory.allocate(ctx, I8, index(0), shape, strides, _SLOT, on_stack=True)
        pointer = pointer_into(made.block, made.base)
        if initializer is not None:
            _store(ctx, pointer, type, initializer)
        return pointer


class ThroughPointer(Instruction):
    lanewise = False
    generated = False
    pointer = operand()

    def on_variable(self, ctx: Context, pointer: MemRef, *others: Any) -> Any:
        raise NotImplementedError

    def meaning(self, ctx: Context, pointer: Datum, *others: Any) -> Any:
        if isinstance(pointer, MemRef):
            return self.on_variable(ctx, pointer, *others)
        missing = Unsupported(f"{self.name} has no meaning but on a spirv.Variable", self.name)
        return run_uninterpreted(ctx, self.operation, ctx.get(self.operation.operands), missing)


class Access(ThroughPointer):
    memory_access = attribute(
        spelled("#spirv.memory_access<{}>", "None", "Nontemporal", "Aligned"), default="None"
    )
    alignment = attribute(integer(type=I32), default=1)

    def moves(self, type: Type) -> bool:
        """Only the alignment of a scalar's own size is sure."""
        is_aligned = 8 * self.alignment <= max(getattr(type.element, "width", 0), 8)
        return is_aligned and pointee(self.pointer.type) is type and _is_value(type)


class Load(Access, name="spirv.Load"):
    out = result()

    def is_valid(self) -> bool:
        return self.moves(self.out.type)

    def on_variable(self, ctx: Context, pointer: MemRef, *others: Any) -> Any:
        return _load(ctx, pointer, self.out.type)


class Store(Access, name="spirv.Store"):
    value = operand()

    def is_valid(self) -> bool:
        return self.moves(self.value.type)

    def on_variable(self, ctx: Context, pointer: MemRef, *others: Any) -> None:
        _store(ctx, pointer, self.value.type, *others)


class AccessChain(ThroughPointer, name="spirv.AccessChain"):
    """An index out of bounds gives a pointer that it is undefined to use."""

    indices = operands(ScalarInt)
    out = result()

    def is_valid(self) -> bool:
        return all(pointee(value.type) for value in (self.pointer, self.out))

    def on_variable(self, ctx: Context, pointer: MemRef, *others: Any) -> MemRef:
        type: Any = pointee(self.pointer.type)
        place: Int
        for place in others[0]:
            parts, number = _parts(type), place.bits.sext(64)
            if isinstance(parts, Array):
                type = parts.element
                pointer = moved(pointer, number * _size(type))
                pointer = pointer.poison_if(place.poison | ~number.ult(parts.length))
            elif parts and number.known is not None and number.known < len(parts.members):
                type = parts.members[number.known]
                pointer = moved(pointer, index(sum(map(_size, parts.members[: number.known]))))
            else:
                raise Unsupported(f"{self.name} names no member of {type}")
        return pointer
