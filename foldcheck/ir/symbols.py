"""Symbols: who can see them, and which of them an op refers to."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from foldcheck.ir.attribute_reader import parse_attribute
from foldcheck.ir.attributes import (
    ArrayAttr,
    DenseAttr,
    DictAttr,
    OpaqueAttr,
    SparseAttr,
    StringAttr,
    SymbolAttr,
    TypeAttr,
)
from foldcheck.ir.operations import Operation
from foldcheck.ir.syntax import STRING, unquote
from foldcheck.ir.types import parse_type

SymbolPath = tuple[str, ...]
"""The names in `@a::@b`."""
INITIAL_VALUES = ("initial_value", "value")

_NAME = re.compile(rf"@([\w$.]+|{STRING})")
_REFERENCE = re.compile(rf"{STRING}|((?:@(?:[\w$.]+|{STRING})(?:\s*::\s*(?=@))?)+)")
_MAY_HOLD_REFERENCES = (OpaqueAttr, ArrayAttr, DictAttr, TypeAttr)
_PUBLIC = StringAttr("public")
_HIDDEN_LINKAGES = ("#llvm.linkage<private>", "#llvm.linkage<internal>")


def is_public(symbol: Operation) -> bool:
    linkage = symbol.attributes.get("linkage")
    if linkage and symbol.dialect == "llvm" and str(linkage) in _HIDDEN_LINKAGES:
        return False
    visibility = symbol.attributes.get("sym_visibility")
    return visibility is None or visibility == _PUBLIC


def is_declaration(symbol: Operation) -> bool:
    """Whether it has neither a body nor a value, and so may stand for something outside."""
    return not any(symbol.regions) and all(
        value is None or (type(value) is OpaqueAttr and value.text.startswith("#ml_program.extern"))
        for value in map(symbol.attributes.get, INITIAL_VALUES)
    )


def paths_in(*ops: Operation) -> list[SymbolPath]:
    """The references anywhere in their attributes, and in the types of the values they define."""
    paths: list[SymbolPath] = []
    for op in ops:
        texts, values = "", op.results
        if op.regions:
            values = values + [v for blocks in op.regions for x in blocks for v in x.arguments]
        for value in values:
            if "@" in value.type.text:
                texts += f"{value.type.text} "
        for attribute in op.attributes.values() if op.attributes else ():
            if type(attribute) is SymbolAttr:
                paths.append((attribute.name,))
            elif type(attribute) in _MAY_HOLD_REFERENCES:
                texts += f"{attribute} "
            elif type(attribute) is DenseAttr or type(attribute) is SparseAttr:
                texts += f"{attribute.type.text} "
        if "@" in texts:
            paths += map(_path, filter(None, _REFERENCE.findall(texts)))
    return paths


def _path(reference: str) -> SymbolPath:
    return tuple(map(unquote, _NAME.findall(reference)))


def references(op: Operation) -> Iterator[str]:
    """The first name of each reference. Of `@a::@b`, that is `a`."""
    return (path[0] for path in paths_in(op))


def redirect(op: Operation, change: Callable[[SymbolPath], SymbolPath]) -> None:
    """Changes, in place, each reference in its attributes and in the types that it defines."""

    def respelt(match: re.Match[str]) -> str:
        names = change(_path(match[1])) if match[1] else ()
        return "::".join([str(SymbolAttr(name)) for name in names]) or match[0]

    arguments = [value for region in op.regions for block in region for value in block.arguments]
    for value in (*op.results, *arguments):
        if "@" in value.type.text:
            value.type = parse_type(_REFERENCE.sub(respelt, value.type.text))
    for key, attribute in op.attributes.items():
        if "@" in str(attribute.type if isinstance(attribute, DenseAttr) else attribute):
            changed = parse_attribute(_REFERENCE.sub(respelt, str(attribute)))
            op.attributes = {**op.attributes, key: changed}


def rename(symbols: Iterable[Operation], names: Mapping[str, str]) -> None:
    """Changes, in place, the names of these symbols of one table, and their references to them."""
    for symbol in symbols:
        if isinstance(old := symbol.attributes.get("sym_name"), StringAttr) and old.value in names:
            symbol.attributes = {**symbol.attributes, "sym_name": StringAttr(names[old.value])}
        for op in (symbol, *symbol.walk()):
            redirect(op, lambda path: (names.get(path[0], path[0]), *path[1:]))


def reached(
    users: Iterable[Operation],
    table: Mapping[str, Operation],
    skipped: Collection[Operation] = (),
    named: dict[Operation, list[tuple[str, Operation]]] | None = None,
) -> dict[str, Operation]:
    """The symbols of `table` that these ops refer to, directly or not.

    `named` keeps what each op refers to directly, for further calls with the same table.
    """
    found: dict[str, Operation] = {}
    pending, named = list(users), {} if named is None else named
    for user in pending:
        if user not in named:
            named[user] = list(_named_by(user, table, skipped))
        for name, target in named[user]:
            if name not in found:
                found[name] = target
                pending.append(target)
    return found


def _named_by(
    user: Operation, table: Mapping[str, Operation], skipped: Collection[Operation]
) -> Iterator[tuple[str, Operation]]:
    for path in paths_in(user, *user.walk()):
        # A path may lead through the modules around its user.
        name = next((x for x in path if table.get(x) not in skipped), path[0])
        if (target := table.get(name)) and target not in skipped:
            yield name, target
