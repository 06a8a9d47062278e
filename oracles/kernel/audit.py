"""What no meaning has read must be the same on both sides."""

from collections.abc import Iterator

from foldcheck.ir import Program, same_structure
from foldcheck.ir.modules import MODULES
from foldcheck.ir.symbols import reached
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.behaviour import Behaviour
from foldcheck.semantics.function_attributes import unread_attributes


def unaccounted(source: Behaviour, target: Behaviour) -> Iterator[Reason]:
    """Ops, their attributes and types need no audit here: those with no meaning are events."""
    before, after = source.run.program, target.run.program
    if before.function.attributes != after.function.attributes:
        old, new = unread_attributes(before.function), unread_attributes(after.function)
        for key in sorted(old.keys() | new.keys()):
            if old.get(key) != new.get(key):
                yield _changed(
                    "an attribute of its module" if key == MODULES else f"its attribute {key}"
                )
    first, second = source.run.record, target.run.record
    for op, key, value in sorted(second.unread_attributes - first.unread_attributes, key=str):
        was_stated = any(x[:2] == (op, key) and x[2] is not None for x in first.unread_attributes)
        if value is not None or was_stated:
            yield _changed(f"the attribute {key} of {op}")
    names = first.unread_symbols | second.unread_symbols
    pointers = first.function_pointers | second.function_pointers
    if pointers and any(map(_may_hand_out_functions, (source, target))):
        names |= pointers
    for name in sorted(names):
        if not _is_same_symbol(before, after, name):
            yield _changed(f"@{name}, or a symbol that it uses,")


def _changed(what: str) -> Reason:
    return Reason(Ground.UNMODELLED, f"{what} has changed, and what that does was not judged")


def _may_hand_out_functions(side: Behaviour) -> bool:
    return bool(side.events) or side.run.program.type.text.count("->") > 1


def _is_same_symbol(before: Program, after: Program, name: str) -> bool:
    """A symbol that only one side names makes an event or a write that the other lacks."""
    roots = before.symbols.get(name), after.symbols.get(name)
    if roots[0] is None or roots[1] is None:
        return True
    old = {name: roots[0], **reached([roots[0]], before.symbols)}
    new = {name: roots[1], **reached([roots[1]], after.symbols)}
    return old.keys() == new.keys() and all(same_structure(op, new[key]) for key, op in old.items())
