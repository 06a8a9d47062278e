"""Where LLVM puts the parts of a value in memory."""

import re
from typing import NamedTuple

from foldcheck.dialects import Context
from foldcheck.errors import Unsupported
from foldcheck.ir import FloatType, IntegerType, Type, VectorType, lane_count
from foldcheck.ir.aggregates import POINTER, Array, Struct, composition

_POINTER_BYTES = 8
_OTHER_POINTERS = re.compile(r'[-"]p0?:(?!64\b)|!llvm\.ptr(?: =|,) dense<\[?(?!64\b)\d')


class Layout(NamedTuple):
    """`size` includes padding. `offsets` are those of a struct's members."""

    size: int
    alignment: int
    offsets: tuple[int, ...] = ()


def layout_of(ctx: Context, type: Type) -> Layout:
    """Targets align wide integers differently, so a layout that rests on that must be stated."""
    stated = ctx.module_attributes
    if _OTHER_POINTERS.search(stated):
        raise Unsupported("pointers of other than 64 bits have no meaning")
    widths = [
        n for n in (64, 128) if re.search(rf"\bi{n}(?::| = dense<\[?|, dense<\[?){n}", stated)
    ]
    natural, least = natural_layout(type), _layout(type, max(widths, default=32) // 8)
    if (natural.size, natural.offsets) != (least.size, least.offsets):
        cause = "a layout that depends on the target"
        raise Unsupported(f"the layout of {type} depends on the target", cause=cause)
    return least


def natural_layout(type: Type) -> Layout:
    """With each integer aligned to its size: the most that any target asks."""
    return _layout(type, 16)


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def _layout(type: Type, integer_alignment: int) -> Layout:
    parts = None if isinstance(type, VectorType) else composition(type)
    if isinstance(parts, Array):
        size, alignment, _ = _layout(parts.element, integer_alignment)
        return Layout(size * parts.length, alignment)
    if isinstance(parts, Struct):
        end, widest, offsets = 0, 1, []
        for member in parts.members:
            size, alignment, _ = _layout(member, integer_alignment)
            alignment = 1 if parts.is_packed else alignment
            offsets.append(_round_up(end, alignment))
            end, widest = offsets[-1] + size, max(widest, alignment)
        return Layout(_round_up(end, widest), widest, tuple(offsets))
    size = stored_size(type)
    alignment = 1 << (size - 1).bit_length()
    if isinstance(type, IntegerType):
        alignment = min(alignment, integer_alignment)
    return Layout(_round_up(size, alignment), alignment)


def stored_size(type: Type) -> int:
    """The bytes that a store of a scalar or a vector writes."""
    scalar, lanes = type.element, 1
    if isinstance(type, VectorType) and type.is_static:
        lanes = lane_count(type)
    elif scalar is not type:
        scalar = type
    if scalar is POINTER:
        return lanes * _POINTER_BYTES
    if not isinstance(scalar, IntegerType | FloatType):
        raise Unsupported(f"the size of {type} is not known", cause="a type of unknown size")
    return -(-lanes * scalar.width // 8)
