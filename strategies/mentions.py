"""The numbers and ops that a fold's Python code mentions: where it has special cases."""

import inspect
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from foldcheck.errors import is_users_module
from foldcheck.ir import Attribute, FloatType, IntegerType, Type
from foldcheck.ir.declarations import stored
from foldcheck.protocol.constants import constant_attr, number_attr

Number = int | float

_RULES = ("fold", "pattern", "match_and_rewrite")
_ALWAYS_TRIED = (0, 1, -1, 2)
_MAX_NUMBERS = 24
_MAX_OBJECTS = 2000


class Mentions(NamedTuple):
    """`words` are strings and the names of op classes. `codes` are the user's functions."""

    numbers: Sequence[Number] = ()
    words: Sequence[str] = ()
    codes: Sequence[CodeType] = ()

    def has_op(self, name: str) -> bool:
        return name in self.words or name.partition(".")[2] in self.words


def mentions_in(owners: Iterable[object]) -> Mentions:
    """From the folds and patterns of these classes or objects and all that they name, near first.

    No code of theirs runs.
    """
    numbers: dict[Number, None] = {}
    pending: list[tuple[Any, object]] = [
        (inspect.getattr_static(owner, name, None), owner)
        for owner in owners
        for name in dir(owner)
        if name.startswith(_RULES)
    ]
    words: dict[str, None] = {}
    functions: dict[FunctionType, None] = {}
    met = set()
    for item, owner in islice(pending, _MAX_OBJECTS):
        if type(item) in (int, float):
            numbers[item] = None
        elif isinstance(item, str | type):
            word = item if isinstance(item, str) else inspect.getattr_static(item, "name", None)
            words |= {word: None} if isinstance(word, str) else {}
        elif (id(item), id(owner)) not in met:
            if isinstance(item, FunctionType) and is_users_module(item.__globals__):
                functions[item] = None
            met.add((id(item), id(owner)))
            pending += [(part, owner) for part in islice(_parts(item, owner), _MAX_OBJECTS)]
    finite = [n for n in numbers if -math.inf < n < math.inf]
    unusual = [n for n in finite if n not in _ALWAYS_TRIED]
    return Mentions(unusual[:_MAX_NUMBERS], list(words), [each.__code__ for each in functions])


def _parts(item: object, owner: object) -> Iterator[object]:
    if isinstance(item, FunctionType):
        yield from _parts_of_function(item, owner)
    elif isinstance(item, CodeType):
        yield from item.co_consts
    elif isinstance(item, dict):
        yield from (*item, *item.values())
    elif isinstance(item, tuple | list | set | frozenset):
        yield from item
    elif isinstance(item, range):
        yield from (item.start, item.stop)
    elif isinstance(item, Enum):
        yield item.value
    elif isinstance(item, partial):
        yield from (item.func, item.args, item.keywords)
    elif isinstance(item, staticmethod | classmethod):
        yield item.__func__
    elif isinstance(item, property):
        yield item.fget


def _parts_of_function(function: FunctionType, owner: object) -> Iterator[object]:
    if not is_users_module(function.__globals__):
        return
    names = list(_names(function.__code__))
    named = [function.__globals__[name] for name in names if name in function.__globals__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            named.append(cell.cell_contents)
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, *named)
    for holder in (owner, *(each for each in named if isinstance(each, type | ModuleType))):
        members = (inspect.getattr_static(holder, name, None) for name in names)
        yield from (member for member in members if member is not None)


def _names(code: CodeType) -> Iterator[str]:
    """Its globals and attributes, with those of the functions and comprehensions inside it."""
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def constants_for(numbers: Sequence[Number], type: Type) -> list[Attribute]:
    """Those that fit, as splats. To a float, an integer is a value and also a pattern of bits."""
    element = stored(type).element
    if not isinstance(element, IntegerType | FloatType):
        return []
    limit = 1 << element.width
    fitting = [n for n in numbers if isinstance(n, int) and -limit <= 2 * n < 2 * limit]
    found = [constant_attr(n, type) for n in fitting]
    if isinstance(element, FloatType):
        found[:0] = [number_attr(n, type) for n in numbers]
    return list(dict.fromkeys(filter(None, found)))
