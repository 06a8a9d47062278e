"""Where LLVM puts the parts of a value in memory."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from foldcheck.errors import Unsupported
from foldcheck.ir import FloatType, IntegerType, Type, VectorType, lane_count
from foldcheck.ir.aggregates import POINTER, Array, Struct, composition
from foldcheck.semantics.context import Context

_POINTER_BYTES = 8
_IN_MLIR = re.compile(r"(?<![\w.])([if]\d+|!llvm\.ptr(?:<0>)?)(?: =|,) dense<\[?([\d, ]+)")
_OF_AGGREGATES = re.compile(r"!llvm\.(?:struct|array)<")
_IN_LLVM = re.compile(r'llvm\.data_layout = "([^"]*)"')
_ENTRY = re.compile(r"([ifv]\d+|p0?|a0?):([\d:]+)")
_DEFAULTS = {"i1": 1, "i8": 1, "i16": 2, "i32": 4, "i64": 4}

Alignments = Mapping[str, int]
"""In bytes, by the words of a data layout, such as `i64`."""

_MOST: Alignments = {**_DEFAULTS, "i64": 8, "i128": 16}


class Layout(NamedTuple):
    """`size` includes padding. `offsets` are those of a struct's members."""

    size: int
    alignment: int
    offsets: tuple[int, ...] = ()


@lru_cache(maxsize=16)
def _stated(attributes: str) -> Alignments:
    if "#dlti.dl_spec" in attributes and _OF_AGGREGATES.search(attributes):
        raise Unsupported("a data layout's entry for structs or arrays has no meaning")
    rows = [(name, re.findall(r"\d+", bits)) for name, bits in _IN_MLIR.findall(attributes)]
    for text in _IN_LLVM.findall(attributes):
        entries = filter(None, map(_ENTRY.fullmatch, text.split("-")))
        rows += [(entry[1], re.findall(r"\d+", entry[2])) for entry in entries]
    found: dict[str, int] = {}
    for name, given in rows:
        bits = [*map(int, given)]
        if name[0] in "p!":
            if {bits[0], *bits[3:]} != {8 * _POINTER_BYTES}:
                raise Unsupported("pointers or offsets of other than 64 bits have no meaning")
            name, bits = "p", bits[1:] or bits
        name, size = "a" if name[0] == "a" else name, max(bits[0] // 8, 1)
        if found.setdefault(name, size) != size:
            raise Unsupported(f"the data layouts of a module state two alignments for {name}")
    return found


def require_usual_pointers(ctx: Context) -> None:
    _stated(ctx.module_attributes)


def layout_of(ctx: Context, type: Type) -> Layout:
    """Targets align wide integers differently, so a layout that rests on that must be stated."""
    stated = _stated(ctx.module_attributes)
    least, most = _layout(type, {**_DEFAULTS, **stated}), widest_layout(ctx, type)
    if (most.size, most.offsets) != (least.size, least.offsets):
        cause = "a layout that depends on the target"
        raise Unsupported(f"the layout of {type} depends on the target", cause=cause)
    return least


def natural_layout(type: Type) -> Layout:
    """With each integer aligned to its size: the most that any target asks."""
    return _layout(type, _MOST)


def widest_layout(ctx: Context, type: Type) -> Layout:
    """The natural one, unless the module says how it aligns `i64`."""
    stated = _stated(ctx.module_attributes)
    return _layout(type, {**(_DEFAULTS if "i64" in stated else _MOST), **stated})


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def _layout(type: Type, stated: Alignments) -> Layout:
    parts = None if isinstance(type, VectorType) else composition(type)
    if isinstance(parts, Array):
        size, alignment, _ = _layout(parts.element, stated)
        return Layout(size * parts.length, alignment)
    if isinstance(parts, Struct):
        end, widest, offsets = 0, 1, []
        for member in parts.members:
            size, alignment, _ = _layout(member, stated)
            alignment = 1 if parts.is_packed else alignment
            offsets.append(_round_up(end, alignment))
            end, widest = offsets[-1] + size, max(widest, alignment)
        widest = widest if parts.is_packed else max(widest, stated.get("a", 1))
        return Layout(_round_up(end, widest), widest, tuple(offsets))
    size = stored_size(type)
    alignment = stated.get(_entry_for(type, stated), 1 << (size - 1).bit_length())
    return Layout(_round_up(size, alignment), alignment)


def _entry_for(type: Type, stated: Alignments) -> str:
    """An integer that has none takes that of the next wider, or else of the widest."""
    if isinstance(type, IntegerType):
        widths = sorted(int(name[1:]) for name in stated if name[0] == "i")
        return f"i{next((n for n in widths if n >= type.width), widths[-1])}"
    kind = "v" if isinstance(type, VectorType) else "f"
    return "p" if type is POINTER else f"{kind}{8 * stored_size(type)}"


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
