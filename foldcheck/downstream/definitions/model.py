"""What TableGen and IRDL both say of a dialect."""

from collections.abc import Callable
from typing import NamedTuple

from foldcheck.ir import Attribute, Type

Item = Type | Attribute
Test = Callable[[Item], bool | None]
"""Whether a constraint holds, or `None` if only the engine can tell."""


def any_item(item: Item) -> bool:
    return True


class Slot(NamedTuple):
    """An operand, result or attribute. `arity` is `one`, `optional` or `variadic`.

    `values` are all that an attribute can be, if its definition lists them, and `cases` their names
    if it is an enum. `numbers` are those that its constraint mentions.
    """

    name: str
    arity: str = "one"
    test: Test = any_item
    summary: str = ""
    numbers: tuple[int, ...] = ()
    values: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()


class OpDefinition(NamedTuple):
    """Each of `same_types` names operands and results of one type.

    `samples` are the types and attributes that its documentation spells.
    """

    name: str
    operands: tuple[Slot, ...] = ()
    results: tuple[Slot, ...] = ()
    attributes: tuple[Slot, ...] = ()
    regions: tuple[str, ...] = ()
    same_types: tuple[frozenset[str], ...] = ()
    summary: str = ""
    samples: tuple[str, ...] = ()
    is_pure: bool = False
    ends_block: bool = False
    has_properties: bool = False
    """Whether some attribute can only be written between `<{` and `}>`."""
    segments: tuple[str, ...] = ()
    """The attributes that count its operands or results."""
    terminator: str | None = None
    """The op that must end its regions."""


class Definitions(NamedTuple):
    """`spellings` are guesses at the dialect's own types and attributes, the likeliest first.

    `digest` changes when the file does, or one that it includes.
    """

    path: str
    digest: str
    ops: tuple[OpDefinition, ...]
    spellings: tuple[str, ...]
    irdl: str = ""
    """The text of a file of IRDL."""
