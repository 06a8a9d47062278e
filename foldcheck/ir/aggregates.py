"""The pointers, structs and arrays of `llvm` and `spirv`, read from the text of their types."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from foldcheck.errors import ReadError
from foldcheck.ir.syntax import STRING, group_end, split_list
from foldcheck.ir.types import FunctionType, Type, VectorType, function_type, parse_type

POINTER = parse_type("!llvm.ptr")
"""Of the default address space. Any other is a type with no meaning."""
MAX_LEAVES = 256

_ARRAY = re.compile(r"!(?:llvm|spirv)\.array<\s*(\d{1,19})\s*x(.*)>", re.DOTALL)
_STRUCT = re.compile(
    rf"!(?:llvm|spirv)\.struct<(?:(?:{STRING}|\w+)\s*,)?\s*(packed)?\s*\((.*)\)>", re.DOTALL
)
_FUNCTION = re.compile(r"!llvm\.func<\s*([!\w.]+)")
_WITHOUT_PREFIX = re.compile(r"(?:ptr|array|struct|vec|void|token|metadata|target|func)\b")
_DECORATIONS = re.compile(r"\s*\[[^\[\]]*\]$")


class StoredPointerType(Type):
    """What a pointer is while memory holds it. No program can spell this type."""


STORED_POINTER = StoredPointerType("pointer")


class Array(NamedTuple):
    length: int
    element: Type


class Struct(NamedTuple):
    members: tuple[Type, ...]
    is_packed: bool


def _inner(text: str) -> Type:
    """Inside its own types, `llvm` leaves out the name of the dialect."""
    text = _DECORATIONS.sub("", text.strip())
    return parse_type(f"!llvm.{text}" if _WITHOUT_PREFIX.match(text) else text)


@lru_cache(maxsize=4096)
def composition(type: Type) -> Array | Struct | None:
    """A vector of pointers counts as an array, since a pointer is no lane."""
    if isinstance(type, VectorType):
        is_row = type.element is POINTER and type.rank == 1 and type.is_static
        return Array(type.shape[0] or 0, POINTER) if is_row else None
    try:
        if match := _ARRAY.fullmatch(type.text):
            return Array(int(match[1]), _inner(split_list(match[2])[0]))
        if match := _STRUCT.fullmatch(type.text):
            return Struct(tuple(map(_inner, split_list(match[2]))), bool(match[1]))
    except ReadError:
        pass
    return None


@lru_cache(maxsize=4096)
def _leaf_count(type: Type) -> int:
    if isinstance(parts := composition(type), Array):
        return parts.length * max(_leaf_count(parts.element), 1)
    return 1 if parts is None else sum(map(_leaf_count, parts.members))


@lru_cache(maxsize=4096)
def member_types(type: Type) -> tuple[Type, ...] | None:
    """Of an aggregate that is small enough to be held member by member."""
    parts = composition(type)
    if parts is None or _leaf_count(type) > MAX_LEAVES:
        return None
    return (parts.element,) * parts.length if isinstance(parts, Array) else parts.members


def is_pointer(type: Type) -> bool:
    """Whether its values may point into memory that a run follows."""
    return type is POINTER or type.text.startswith("!spirv.ptr<")


def is_compound(type: Type) -> bool:
    """Whether its values are pointers or aggregates, which are no lanes."""
    return type is POINTER or member_types(type) is not None


def leaf_types(types: Iterable[Type]) -> tuple[Type, ...]:
    """With each aggregate replaced by its members, at any depth."""
    found: list[Type] = []
    for type in types:
        members = member_types(type)
        found += [type] if members is None else leaf_types(members)
    return tuple(found)


@lru_cache(maxsize=4096)
def llvm_function_type(type: Type) -> FunctionType | None:
    """A variadic function has the inputs that it names."""
    text = type.text
    if not (match := _FUNCTION.match(text)):
        return None
    try:
        end = group_end(text, match.end()) if text[match.end()] == "<" else match.end()
        result, given = text[match.start(1) : end], text[end:-1].strip()[1:-1]
        inputs = tuple(_inner(each) for each in split_list(given) if each != "...")
        return function_type(inputs, () if result == "void" else (_inner(result),))
    except ReadError:
        return None
