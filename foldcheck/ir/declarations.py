"""What users' declarations say of the IR itself. `semantics` fills these tables."""

from collections.abc import Callable
from typing import Any

from foldcheck.ir.attributes import Attribute
from foldcheck.ir.types import Type

declared_constants: dict[str, Callable[[Any], Attribute | None]] = {}
"""By op name: reads an instance's value, as an attribute of the type that stores it."""

declared_storage: dict[str, Callable[[Type], Type | None]] = {}
"""By type name: gives the builtin type that stores an instance's values."""


def type_name(type: Type) -> str:
    """`my.int` for `!my.int<7>`, and nothing for a builtin type."""
    return type.text[1:].partition("<")[0].strip() if type.text[0] == "!" else ""


def stored(type: Type) -> Type:
    """`type`, with its storage in the place of a declared element."""
    read = declared_storage.get(type_name(type.element)) if declared_storage else None
    storage = read and read(type.element)
    return type.with_element(storage) if storage else type
