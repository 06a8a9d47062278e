"""What the type of a memref says about where its elements lie."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from foldcheck.errors import Unsupported
from foldcheck.ir import (
    AffineExpr,
    AffineMap,
    AffineVariable,
    MemRefType,
    Shape,
    UnrankedType,
    parse_attribute,
)

_STRIDED = re.compile(r"strided\s*<\s*\[(.*)\]\s*(?:,\s*offset\s*:\s*(\S+?)\s*)?>", re.DOTALL)


class Layout(NamedTuple):
    """`None` stands for a dynamic number. A `plain` layout is row-major, with no gaps."""

    strides: Shape
    offset: int | None
    plain: bool = False

    @property
    def numbers(self) -> Shape:
        return self.offset, *self.strides

    @property
    def written(self) -> tuple[str, ...]:
        """Its part in a type. To MLIR, `strided<[1]>` is as plain as no layout."""
        return () if self.plain or self.numbers in ((0,), (0, 1)) else (str(self),)

    def __str__(self) -> str:
        offset, *strides = ("?" if n is None else str(n) for n in self.numbers)
        return f"strided<[{', '.join(strides)}]{'' if offset == '0' else f', offset: {offset}'}>"


def times(a: int | None, b: int | None) -> int | None:
    return 0 if 0 in (a, b) else None if a is None or b is None else a * b


def plus(a: int | None, b: int | None) -> int | None:
    return None if a is None or b is None else a + b


def plain_layout(shape: Sequence[int | None]) -> Layout:
    strides: list[int | None] = []
    step: int | None = 1
    for extent in reversed(shape):
        strides.append(step)
        step = None if step is None or extent is None else step * extent
    return Layout(tuple(reversed(strides)), 0, plain=True)


def layout_text(type: MemRefType | UnrankedType) -> str | None:
    written = type.extras and type.extras[0].startswith(("strided", "affine_map"))
    return type.extras[0] if written else None


def memory_space(type: MemRefType | UnrankedType) -> tuple[str, ...]:
    """The extras of the type that are not its layout."""
    return type.extras[1:] if layout_text(type) else type.extras


@lru_cache(maxsize=4096)
def layout_of(type: MemRefType) -> Layout:
    text = layout_text(type)
    if text is None and len(type.extras) < 2:
        return plain_layout(type.shape)
    if text and (match := _STRIDED.fullmatch(text)):
        words = [match[2] or "0", *match[1].replace(",", " ").split()]
        if len(words) == type.rank + 1 and all(re.fullmatch(r"\?|-?\d{1,19}", w) for w in words):
            offset, *strides = (None if word == "?" else int(word) for word in words)
            return Layout(tuple(strides), offset)
    elif text and isinstance(map := parse_attribute(text), AffineMap):
        if map.results == tuple(AffineVariable("d", n) for n in range(type.rank)):
            return plain_layout(type.shape)
        if len(map.results) == 1 and (form := _linear_form(map.results[0])) is not None:
            return Layout(tuple(form.get(n, 0) for n in range(type.rank)), form.get(None, 0))
    raise Unsupported(f"the layout of {type} has no meaning", cause="a layout with no strides")


def _linear_form(expression: AffineExpr) -> dict[int | None, int | None] | None:
    """The factor of each dimension, and the constant under `None`. A symbol is a dynamic number."""
    if isinstance(expression, int):
        return {None: expression}
    if isinstance(expression, AffineVariable):
        return {expression.position: 1} if expression.kind == "d" else {None: None}
    lhs, rhs = _linear_form(expression.lhs), _linear_form(expression.rhs)
    if lhs is None or rhs is None:
        return None
    if expression.kind == "+":
        return {key: plus(lhs.get(key, 0), rhs.get(key, 0)) for key in lhs | rhs}
    if expression.kind == "*":
        for factor, other in ((lhs, rhs), (rhs, lhs)):
            if factor.keys() == {None}:
                return {key: times(number, factor[None]) for key, number in other.items()}
    return None
