"""Which ops of a straight line some values rest on."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from types import MappingProxyType

from foldcheck.ir import Operation, Value

Replacements = Mapping[Value, Value]
NO_REPLACEMENTS: Replacements = MappingProxyType({})


def final(value: Value, replacements: Replacements) -> Value:
    for _ in replacements:
        if value not in replacements:
            break
        value = replacements[value]
    return value


def producers(
    values: Iterable[Value], replacements: Replacements = NO_REPLACEMENTS
) -> set[Operation]:
    found: set[Operation] = set()
    while new := {op for value in values if (op := final(value, replacements).owner)} - found:
        found |= new
        values = [value for op in new for value in op.operands]
    return found


def live(
    ops: Sequence[Operation],
    returned: Sequence[Value],
    kept: Collection[Operation] = (),
    replacements: Replacements = NO_REPLACEMENTS,
) -> list[Operation]:
    """Those of `ops` that are `kept` or give what is returned, and those that they use."""
    used = [*returned, *(value for op in ops if op in kept for value in op.operands)]
    needed = producers(used, replacements)
    return [op for op in ops if op in needed or op in kept]
