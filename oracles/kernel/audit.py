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
    old, new = unread_attributes(before.function), unread_attributes(after.function)
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            what = "an attribute of its module" if key == MODULES else f"its attribute {key}"
            yield _changed(what)
    records = source.run.record, target.run.record
    stated = {(op, key) for op, key, value in records[0].unread_attributes if value is not None}
    for op, key, value in records[1].unread_attributes - records[0].unread_attributes:
        if value is not None or (op, key) in stated:
            yield _changed(f"the attribute {key} of {op}")
    names = records[0].unread_symbols | records[1].unread_symbols
    if any(map(_may_hand_out_functions, (source, target))):
        names |= records[0].function_pointers | records[1].function_pointers
    for name in sorted(names):
        if not _is_same_symbol(before, after, name):
            yield _changed(f"@{name}, or a symbol that it uses,")


def _changed(what: str) -> Reason:
    return Reason(Ground.UNMODELLED, f"{what} has changed, and what that does was not judged")


def _may_hand_out_functions(side: Behaviour) -> bool:
    return bool(side.run.record.function_pointers) and (
        bool(side.events) or side.run.program.type.text.count("->") > 1
    )


def _is_same_symbol(before: Program, after: Program, name: str) -> bool:
    """A symbol that only one side names makes an event or a write that the other lacks."""
    roots = before.symbols.get(name), after.symbols.get(name)
    if roots[0] is None or roots[1] is None:
        return True
    old = {name: roots[0], **reached([roots[0]], before.symbols)}
    new = {name: roots[1], **reached([roots[1]], after.symbols)}
    return old.keys() == new.keys() and all(same_structure(op, new[key]) for key, op in old.items())
