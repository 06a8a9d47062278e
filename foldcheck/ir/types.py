"""Types. Each is built once, by the functions here, so `is` compares them."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import TypeVar, cast

from foldcheck.errors import ReadError
from foldcheck.ir.float_formats import FLOAT_FORMATS, FloatFormat
from foldcheck.ir.syntax import excerpt, group_end, split_list

Shape = tuple[int | None, ...]
"""Extents, with `None` for a dynamic one."""


class Type:
    """Any type. One that foldcheck does not know is a plain `Type` and keeps its text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.element: Type = self

    def with_element(self, element: "Type") -> "Type":
        """The same shape, if any, around another element type."""
        return element

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[Callable[[str], "Type"], tuple[str]]:
        return parse_type, (self.text,)


class IntegerType(Type):
    """`iN`, `siN`, `uiN` or `index`. `index` has the width of its constants, 64."""

    def __init__(self, text: str, width: int, sign: str) -> None:
        super().__init__(text)
        self.width = width
        self.sign = sign


class FloatType(Type):
    def __init__(self, format: FloatFormat) -> None:
        super().__init__(format.name)
        self.format = format
        self.width = format.width


class ComplexType(Type):
    def __init__(self, part: Type) -> None:
        super().__init__(f"complex<{part}>")
        self.part = part


class FunctionType(Type):
    def __init__(self, inputs: tuple[Type, ...], results: tuple[Type, ...]) -> None:
        outputs = ", ".join([type.text for type in results])
        if len(results) != 1 or isinstance(results[0], FunctionType):
            outputs = f"({outputs})"
        super().__init__(f"({', '.join([type.text for type in inputs])}) -> {outputs}")
        self.inputs = inputs
        self.results = results


class ShapedType(Type):
    """A ranked vector, tensor or memref. `extras` are its encoding, or layout and memory space."""

    keyword = ""

    def __init__(
        self, shape: Shape, element: Type, scalable: tuple[bool, ...], extras: tuple[str, ...]
    ) -> None:
        extents = "".join(
            "?x" if extent is None else f"[{extent}]x" if scales else f"{extent}x"
            for extent, scales in zip(shape, scalable, strict=True)
        )
        super().__init__(f"{self.keyword}<{extents}{', '.join([element.text, *extras])}>")
        self.shape = shape
        self.rank = len(shape)
        self.element = element
        self.scalable = scalable
        self.extras = extras
        self.is_static = None not in shape and not any(scalable)

    def with_element(self, element: Type) -> "ShapedType":
        return _shaped(type(self), self.shape, element, self.scalable, self.extras)

    def with_shape(
        self, shape: Sequence[int | None], scalable: Sequence[bool] = ()
    ) -> "ShapedType":
        return _shaped(type(self), tuple(shape), self.element, tuple(scalable), self.extras)


class VectorType(ShapedType):
    keyword = "vector"


class TensorType(ShapedType):
    keyword = "tensor"


class MemRefType(ShapedType):
    keyword = "memref"


class UnrankedType(Type):
    """`tensor<*xT>` or `memref<*xT>`."""

    def __init__(self, keyword: str, element: Type, extras: tuple[str, ...]) -> None:
        super().__init__(f"{keyword}<*x{', '.join([element.text, *extras])}>")
        self.keyword = keyword
        self.element = element
        self.extras = extras

    def with_element(self, element: Type) -> Type:
        return _intern(UnrankedType(self.keyword, element, self.extras))


_T = TypeVar("_T", bound=Type)
_S = TypeVar("_S", bound=ShapedType)
_interned: dict[str, Type] = {}


def _intern(type: _T) -> _T:
    return cast(_T, _interned.setdefault(type.text, type))


def _shaped(
    kind: type[_S], shape: Shape, element: Type, scalable: tuple[bool, ...], extras: tuple[str, ...]
) -> _S:
    return _intern(kind(shape, element, scalable or (False,) * len(shape), extras))


@cache
def integer_type(width: int, sign: str = "") -> IntegerType:
    """`sign` is empty for a signless type, else `s` or `u`."""
    return _intern(IntegerType(f"{sign}i{width}", width, sign))


@cache
def float_type(name: str) -> FloatType:
    return FloatType(FLOAT_FORMATS[name])


def complex_type(part: Type) -> ComplexType:
    return _intern(ComplexType(part))


def scalar_of(type: Type) -> Type:
    """Its element, or the part of a complex one."""
    return type.element.part if isinstance(type.element, ComplexType) else type.element


def vector_type(shape: Sequence[int], element: Type, scalable: Sequence[bool] = ()) -> VectorType:
    return _shaped(VectorType, tuple(shape), element, tuple(scalable), ())


def tensor_type(shape: Sequence[int | None], element: Type) -> TensorType:
    return _shaped(TensorType, tuple(shape), element, (), ())


def memref_type(shape: Sequence[int | None], element: Type, *extras: str) -> MemRefType:
    return _shaped(MemRefType, tuple(shape), element, (), extras)


@lru_cache(maxsize=8192)
def function_type(inputs: tuple[Type, ...], results: tuple[Type, ...]) -> FunctionType:
    return _intern(FunctionType(inputs, results))


INDEX = _intern(IntegerType("index", 64, ""))
I1, I8, I32, I64 = (integer_type(width) for width in (1, 8, 32, 64))


class _ShapeType(ShapedType):
    """`!shape.shape` has the values of a `tensor<?xindex>`."""

    keyword = "shape"

    def __init__(self) -> None:
        super().__init__((None,), INDEX, (False,), ())
        self.text = "!shape.shape"

    def with_element(self, element: Type) -> ShapedType:
        return self

    def with_shape(self, shape: Sequence[int | None], scalable: Sequence[bool] = ()) -> ShapedType:
        return self


SHAPE = _intern(_ShapeType())
SIZE = _intern(IntegerType("!shape.size", 64, "s"))
WITNESS = _intern(IntegerType("!shape.witness", 1, "u"))
"""The sign keeps the ops of other dialects from taking these for their integers."""

_INTEGER = re.compile(r"([su]?)i([0-9]{1,8})")
_CONTAINER = re.compile(r"(vector|tensor|memref|complex)\s*<(.*)>", re.DOTALL)
_EXTENT = re.compile(r"\s*(?:([0-9]{1,19})|\[\s*([0-9x\s]+)\]|([?*]))\s*x")
_OTHER = re.compile(r"(?:![\w$.]+|[a-z]\w*)\s*(?:<.*>)?", re.DOTALL)
_SHAPED = {kind.keyword: kind for kind in (VectorType, TensorType, MemRefType)}


@lru_cache(maxsize=16384)
def parse_type(text: str) -> Type:
    text = text.strip()
    if text == "index":
        return INDEX
    if text in FLOAT_FORMATS:
        return float_type(text)
    if match := _INTEGER.fullmatch(text):
        return integer_type(int(match[2]), match[1])
    if text.startswith("("):
        return _parse_function(text)
    if match := _CONTAINER.fullmatch(text):
        if match[1] == "complex":
            return complex_type(parse_type(match[2]))
        return _parse_shaped(match[1], match[2])
    if _OTHER.fullmatch(text):
        return _intern(Type(text))
    raise ReadError(f"expected a type, found {excerpt(text)}")


def _parse_function(text: str) -> FunctionType:
    end = group_end(text, 0)
    gap, arrow, outputs = text[end:].partition("->")
    if gap.strip() or not arrow:
        raise ReadError(f"expected '->' in the type {excerpt(text)}")
    outputs = outputs.strip()
    if outputs.startswith("(") and group_end(outputs, 0) != len(outputs):
        raise ReadError(f"expected the end of the type {excerpt(text)}")
    results = split_list(outputs[1:-1]) if outputs.startswith("(") else [outputs]
    inputs = split_list(text[1 : end - 1])
    return function_type(tuple(map(parse_type, inputs)), tuple(map(parse_type, results)))


def _parse_shaped(keyword: str, body: str) -> Type:
    shape: list[int | None] = []
    scalable: list[bool] = []
    position, unranked = 0, False
    while match := _EXTENT.match(body, position):
        position = match.end()
        unranked |= match[3] == "*"
        # MLIR 15 and 16 put all scalable extents in one pair of brackets.
        for extent in re.findall("[0-9]{1,19}", match[2]) if match[2] else [match[1]]:
            shape.append(int(extent) if extent else None)
            scalable.append(bool(match[2]))
    element, *extras = split_list(body[position:]) or [""]
    if unranked:
        return _intern(UnrankedType(keyword, parse_type(element), tuple(extras)))
    kind = _SHAPED[keyword]
    return _shaped(kind, tuple(shape), parse_type(element), tuple(scalable), tuple(extras))
