"""Meanings for the constraints of a PDLL file whose C++ asks only about types and uses.

All those that PDLL imports from ODS, such as `I32` or `SignlessIntegerLike`, are written so.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from foldcheck.downstream.definitions.predicates import condition_of
from foldcheck.downstream.rules.natives import Number, Operand, OpHandle
from foldcheck.ir import (
    Attribute,
    DenseAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    ShapedType,
    Type,
)
from foldcheck.ir.syntax import without_comments

_FUNCTION = re.compile(r"^static [\w:]*LogicalResult (\w+)PDLFn\((.*)\) \{\n((?s:.*?))\n\}$", re.M)
_BODY = re.compile(r"\s*return\s+[\w:]*?\b(success|failure)\s*\((.*)\)\s*;\s*", re.DOTALL)


class CppNative(NamedTuple):
    parameters: tuple[str, ...]
    condition: str

    def holds(self, arguments: Sequence[object]) -> bool | None:
        """`None` where it takes more than foldcheck can read of C++."""
        given = dict(zip(self.parameters, map(_for_cpp, arguments), strict=False))
        return _compiled(self.condition)(given)


@cache
def _compiled(condition: str) -> Callable[[dict[str, Any]], bool | None]:
    return condition_of(condition.replace("->", "."), {})


def cpp_natives(generated: str) -> dict[str, CppNative]:
    """From the C++ that `mlir-pdll` generates, those that are one `return`."""
    natives = {}
    for name, parameters, body in _FUNCTION.findall(generated):
        if returned := _BODY.fullmatch(without_comments(body)):
            condition = returned[2].strip() or "true"
            natives[name] = CppNative(
                tuple(re.findall(r"(\w+)\s*(?:,|$)", parameters)[1:]),
                condition if returned[1] == "success" else f"!({condition})",
            )
    return natives


class _Handle:
    """A value or an op. Whether two of them are the same one is not known."""

    def __init__(self, inner: Operand | OpHandle) -> None:
        self.has_one_use, self.use_empty = inner.has_one_use, inner.use_empty
        if isinstance(inner, Operand):
            self.type = inner.type

    def __eq__(self, other: object) -> Any:
        return None

    __ne__ = __eq__


class _Valueless(Attribute):
    """A constant of which only the class and the type can be read."""

    def __init__(self, type: Type) -> None:
        object.__setattr__(self, "type", type)

    def __eq__(self, other: object) -> Any:
        return None

    __ne__ = __eq__

    def __str__(self) -> str:
        return "a constant"


_CONSTANTS = {
    of: type(cls.__name__, (_Valueless, cls), {})
    for of, cls in [(IntegerType, IntegerAttr), (FloatType, FloatAttr), (ShapedType, DenseAttr)]
}


def _for_cpp(argument: object) -> object:
    if isinstance(argument, Operand | OpHandle):
        return _Handle(argument)
    if isinstance(argument, Number):
        type = argument.type
        return next((cls(type) for of, cls in _CONSTANTS.items() if isinstance(type, of)), None)
    return argument if isinstance(argument, Type) else None
