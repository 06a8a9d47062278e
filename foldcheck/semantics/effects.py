"""What the attributes of an `llvm.func` or `llvm.call` say that it does not do.

Each attribute is a word of LLVM's, or a pair of a word and a place: a kind of memory, or the number
of an argument. More attributes always mean fewer behaviours.
"""

import re
from collections.abc import Hashable, Iterator

from foldcheck.ir import ArrayAttr, Attribute, DictAttr, Operation, StringAttr

FunctionAttrs = frozenset[Hashable]

NO_READ, NO_WRITE = "no read", "no write"
ARGUMENTS, OTHER, HIDDEN, TARGET = "arguments", "other", "hidden", "target"
"""Memory that is reached through a pointer argument, or otherwise. Only callees reach the rest."""
_KINDS = ARGUMENTS, OTHER, HIDDEN, TARGET
READS_NOTHING = frozenset((NO_READ, place) for place in _KINDS)
WRITES_NOTHING = frozenset((NO_WRITE, place) for place in _KINDS)
RETURNS = frozenset(["nounwind", "willreturn"])

_OPS = ("llvm.func", "llvm.call")
_UNITS = {"no_unwind": "nounwind", "will_return": "willreturn"}
_WORDS = RETURNS | {
    *("noreturn", "mustprogress", "nofree", "nosync", "norecurse", "nocallback", "speculatable")
}
OF_AN_ARGUMENT = {
    "llvm.readonly": [NO_WRITE],
    "llvm.writeonly": [NO_READ],
    "llvm.readnone": [NO_READ, NO_WRITE],
    "llvm.nocapture": ["nocapture"],
    "llvm.noalias": ["noalias"],
    "llvm.nofree": ["nofree"],
    "llvm.returned": ["returned"],
}
_PLACES = {"argMem": ARGUMENTS, "other": OTHER, "errnoMem": OTHER, "inaccessibleMem": HIDDEN}


def function_attrs(op: Operation | None) -> FunctionAttrs:
    if op is None or op.name not in _OPS:
        return frozenset()
    found: set[Hashable] = set()
    for key, value in op.attributes.items():
        found.update(_read(key, value) or ())
        if _is_passed(op, key) and isinstance(value, ArrayAttr):
            found.update(filter(None, map(_word, value.items)))
    for place, name, _ in entries(op, "arg_attrs"):
        found.update((word, place) for word in OF_AN_ARGUMENT.get(name, ()))
    return frozenset(found)


def without_function_attrs(op: Operation, key: str, value: Attribute) -> Attribute | None:
    """What is left of an attribute once those are taken out."""
    if op.name not in _OPS:
        return value
    if _is_passed(op, key) and isinstance(value, ArrayAttr):
        rest = tuple(item for item in value.items if not _word(item))
        return ArrayAttr(rest) if rest else None
    return value if _read(key, value) is None else None


def is_argument_attr(op: Operation, name: str) -> bool:
    return op.name in _OPS and name in OF_AN_ARGUMENT


def copied_arguments(op: Operation | None) -> set[int]:
    """Those that are `byval`: the callee gets a copy of what they point to."""
    rows = entries(op, "arg_attrs") if op else ()
    return {place for place, name, _ in rows if name == "llvm.byval"}


def about_memory(attrs: FunctionAttrs) -> FunctionAttrs:
    words = (NO_READ, NO_WRITE, "noalias", "nocapture")
    return frozenset(x for x in attrs if isinstance(x, tuple) and x[0] in words)


def _is_passed(op: Operation, key: str) -> bool:
    """A call has no such property, so LLVM never hears of it."""
    return key == "passthrough" and op.name == "llvm.func"


def _word(item: Attribute) -> str | None:
    return item.value if isinstance(item, StringAttr) and item.value in _WORDS else None


def _read(key: str, value: Attribute) -> list[Hashable] | None:
    if key in _UNITS:
        return [_UNITS[key]]
    if key != "memory_effects":
        return None
    uses: dict[str, str] = {}
    for name, use in re.findall(r"(\w+) = (\w+)", str(value)):
        if uses.setdefault(_PLACES.get(name, TARGET), use) != use:
            return None
    uses.setdefault(TARGET, uses.get(HIDDEN, "readwrite"))
    ways = (NO_READ, "read"), (NO_WRITE, "write")
    return [(word, place) for place, use in uses.items() for word, way in ways if way not in use]


def entries(op: Operation, key: str) -> Iterator[tuple[int, str, Attribute]]:
    """The attributes of each argument or result, with its number."""
    listed = op.attributes.get(key)
    for place, item in enumerate(listed.items if isinstance(listed, ArrayAttr) else ()):
        for name, given in item.entries if isinstance(item, DictAttr) else ():
            yield place, name, given
