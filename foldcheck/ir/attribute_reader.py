"""Attributes from their text."""

import re
from fractions import Fraction
from functools import lru_cache

from foldcheck.errors import ReadError
from foldcheck.ir.affine import parse_affine
from foldcheck.ir.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DictAttr,
    Element,
    FloatAttr,
    IntArrayAttr,
    IntegerAttr,
    OpaqueAttr,
    SparseAttr,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    dense_attr,
    lane_count,
    signed,
)
from foldcheck.ir.syntax import IDENTIFIER, STRING, excerpt, group_end, split_list, unquote
from foldcheck.ir.types import (
    I1,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    ShapedType,
    Type,
    parse_type,
    scalar_of,
)
from foldcheck.limits import MAX_BIT_WIDTH, MAX_CONSTANT_LANES

_NUMBER = r"-?(?:0x[0-9A-Fa-f]+|[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]{1,4})?)?)|true|false"
_LITERAL = re.compile(_NUMBER)
_SCALAR = re.compile(rf"({_NUMBER})\s*(?::(.*))?", re.DOTALL)
_STRING = re.compile(STRING)
_SYMBOL = re.compile(rf"@({STRING}|[\w$.-]+)")
_ENTRY = re.compile(rf"({IDENTIFIER}|{STRING})\s*(?:=\s*(.+))?", re.DOTALL)
_PLAIN_NAME_END = re.compile(r'\w++"')
_KEYWORD = re.compile(r"(\w+)\s*<")
_TYPE = re.compile(r"[!(]|(?:[su]?i\d+|[bt]?f\d\w*|index|none)$|(?:vector|tensor|memref|complex)\b")
_MAX_DIGITS = 4000
_MAX_CACHED_TEXT = 400


def parse_dictionary(body: str) -> dict[str, Attribute]:
    """The entries that stand between a dictionary's braces."""
    # Functions differ in their names, which come last, and seldom in all that stands before.
    others, found, name = body.rpartition(', sym_name = "')
    if found and len(others) <= _MAX_CACHED_TEXT and _PLAIN_NAME_END.fullmatch(name):
        return {**_entries_cached(others), "sym_name": StringAttr(name[:-1])}
    return _entries(body)


def _entries(body: str) -> dict[str, Attribute]:
    entries = {}
    for item in split_list(body):
        match = _ENTRY.fullmatch(item)
        if not match:
            raise ReadError(f"expected 'name = attribute', found {excerpt(item)}")
        entries[unquote(match[1])] = parse_attribute(match[2]) if match[2] else UNIT
    return entries


_entries_cached = lru_cache(maxsize=4096)(_entries)


def parse_attribute(text: str) -> Attribute:
    return _parse_cached(text) if len(text) <= _MAX_CACHED_TEXT else _parse(text)


def _parse(text: str) -> Attribute:
    if _STRING.fullmatch(text):
        return StringAttr(unquote(text))
    text = text.strip()
    if match := _SCALAR.fullmatch(text):
        return _scalar(match[1], match[2]) or OpaqueAttr(text)
    if match := _SYMBOL.fullmatch(text):
        return SymbolAttr(unquote(match[1]))
    if text.startswith("[") and text.endswith("]"):
        return ArrayAttr(tuple(map(parse_attribute, split_list(text[1:-1]))))
    if text.startswith("{") and text.endswith("}"):
        return DictAttr(tuple(parse_dictionary(text[1:-1]).items()))
    if _TYPE.match(text):
        return TypeAttr(parse_type(text))
    if match := _KEYWORD.match(text):
        end = group_end(text, match.end() - 1)
        body = text[match.end() : end - 1].strip()
        if match[1] in ("affine_map", "affine_set"):
            return parse_affine(text)
        if match[1] == "array":
            return _array(body) or OpaqueAttr(text)
        if match[1] in ("dense", "sparse"):
            type = parse_type(text[end:].strip().removeprefix(":"))
            return _shaped_constant(match[1], body, type) or OpaqueAttr(text)
    if not text:
        raise ReadError("expected an attribute")
    return UNIT if text == "unit" else OpaqueAttr(text)


_parse_cached = lru_cache(maxsize=16384)(_parse)


def _is_number(type: Type) -> bool:
    return isinstance(type, IntegerType | FloatType) and 0 < type.width <= MAX_BIT_WIDTH


def _scalar(literal: str, type_text: str | None) -> Attribute | None:
    default = "i1" if literal[0] in "tf" else "f64" if "." in literal else "i64"
    type = parse_type(type_text or default)
    if isinstance(type, FloatType):
        return FloatAttr(_bits(literal, type), type)
    if isinstance(type, IntegerType) and _is_number(type):
        return IntegerAttr(_bits(literal, type), type)
    return None


@lru_cache(maxsize=4096)
def _bits(literal: str, type: IntegerType | FloatType) -> int:
    if literal[0] in "tf":
        return int(literal == "true")
    is_decimal = "x" not in literal
    if len(literal) > _MAX_DIGITS or ("." in literal and isinstance(type, IntegerType)):
        raise ReadError(f"{excerpt(literal)} is no value of {type}")
    if isinstance(type, FloatType) and is_decimal:
        return type.format.encode(Fraction(literal) or float(literal))
    value = int(literal, 10 if is_decimal else 16)
    if not -(1 << (type.width - 1)) <= value < 1 << (type.width - (type is INDEX)):
        raise ReadError(f"{excerpt(literal)} is out of range for {type}")
    return value & ((1 << type.width) - 1)


def _array(body: str) -> Attribute | None:
    type_text, _, values = body.partition(":")
    type = parse_type(type_text)
    if not isinstance(type, IntegerType) or not _is_number(type):
        return None
    bits = [_bits(literal, type) for literal in _LITERAL.findall(values)]
    return IntArrayAttr(tuple(b if type is I1 else signed(b, type.width) for b in bits), type)


def _shaped_constant(keyword: str, body: str, type: Type) -> Attribute | None:
    scalar = scalar_of(type)
    if not isinstance(type, ShapedType) or not isinstance(scalar, IntegerType | FloatType):
        return None
    if not _is_number(scalar) or body.count(",") >= MAX_CONSTANT_LANES:
        return None
    if keyword == "dense":
        count = lane_count(type)
        is_blob = body.startswith('"')
        if is_blob and count > MAX_CONSTANT_LANES:
            return None
        try:
            return dense_attr(_elements(body, scalar, type, count), type)
        except ReadError:
            # MLIR does not check a resource's size against its type.
            if is_blob:
                return None
            raise
    parts = split_list(body)
    if not parts:
        return SparseAttr((), type)
    if len(parts) != 2 or not type.rank:
        return None
    flat = [_bits(literal, INDEX) for literal in _LITERAL.findall(parts[0])]
    flat = flat if "[" in parts[0] else flat * type.rank
    coordinates = [tuple(flat[n : n + type.rank]) for n in range(0, len(flat), type.rank)]
    values = _elements(parts[1], scalar, type, len(coordinates))
    values = values * len(coordinates) if len(values) == 1 else values
    return SparseAttr(tuple(zip(coordinates, values, strict=True)), type)


def _elements(
    body: str, scalar: IntegerType | FloatType, type: ShapedType, count: int
) -> list[Element]:
    if body.startswith('"'):
        numbers = _hex_numbers(body, scalar.width, count)
    else:
        numbers = [_bits(literal, scalar) for literal in _LITERAL.findall(body)]
    elements: list[Element] = [*numbers]
    if isinstance(type.element, ComplexType):
        elements = [*zip(numbers[::2], numbers[1::2], strict=False)]
    if len(elements) not in (1, count):
        raise ReadError(f"a constant of {type} has {len(elements)} elements")
    return elements


def _hex_numbers(body: str, width: int, count: int) -> list[int]:
    try:
        data = bytes.fromhex(body.removeprefix('"0x').removesuffix('"'))
    except ValueError:
        raise ReadError(f"expected hex digits, found {excerpt(body)}") from None
    if width == 1 and 0 < len(data) < count:
        if len(data) == 1 and data[0] in (0, 255):
            return [data[0] & 1]
        return [byte >> bit & 1 for byte in data for bit in range(8)][:count]
    size, mask = -(-width // 8), (1 << width) - 1
    return [int.from_bytes(data[n : n + size], "little") & mask for n in range(0, len(data), size)]
