"""Which symbols an op refers to."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from foldcheck.ir.attribute_reader import parse_attribute
from foldcheck.ir.attributes import ArrayAttr, DictAttr, OpaqueAttr, SymbolAttr, TypeAttr
from foldcheck.ir.operations import Operation

_STRING = r'"(?:[^"\\]|\\.)*"'
_REFERENCE = re.compile(rf"{_STRING}|(?<!::)(@(?:[\w$.]+|{_STRING}))")
_MAY_HOLD_REFERENCES = (OpaqueAttr, ArrayAttr, DictAttr, TypeAttr)


def references(op: Operation) -> Iterator[str]:
    """The names anywhere in its attributes and result types. Of `@a::@b`, that is `a`."""
    texts = [value.type.text for value in op.results]
    for attribute in op.attributes.values():
        if type(attribute) is SymbolAttr:
            yield attribute.name
        elif type(attribute) in _MAY_HOLD_REFERENCES:
            texts.append(str(attribute))
    for text in texts:
        for reference in _REFERENCE.findall(text) if "@" in text else ():
            if reference and isinstance(found := parse_attribute(reference), SymbolAttr):
                yield found.name


def reached(
    users: Iterable[Operation], table: Mapping[str, Operation], skipped: Collection[Operation] = ()
) -> dict[str, Operation]:
    """The symbols of `table` that these ops refer to, directly or not."""
    found: dict[str, Operation] = {}
    pending = list(users)
    for user in pending:
        for op in (user, *user.walk()):
            for name in references(op) if op.attributes else ():
                if name not in found and (target := table.get(name)) and target not in skipped:
                    found[name] = target
                    pending.append(target)
    return found
