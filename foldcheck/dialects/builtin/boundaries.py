"""Gives a converted function the signature that it had, by casts where values come in and go out.

The kernel then judges it as any other: for related arguments, the results must be related too.
A call of a function that is only declared, or of the function itself, is such a boundary as well.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from foldcheck.dialects.builtin.casts import AT_BOUNDARY, UnrealizedConversionCast
from foldcheck.dialects.builtin.descriptors import descriptor_type
from foldcheck.dialects.builtin.relations import is_buffered, relation
from foldcheck.dialects.llvm.library import LIBRARY
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    UNIT,
    ArrayAttr,
    Attribute,
    Block,
    DictAttr,
    FunctionType,
    IntegerType,
    MemRefType,
    Operation,
    Program,
    StringAttr,
    SymbolAttr,
    Type,
    TypeAttr,
    Value,
    types_of,
)
from foldcheck.ir.aggregates import POINTER, leaf_types, member_types
from foldcheck.ir.program import returns_from
from foldcheck.ir.symbols import is_declaration, is_public, paths_in
from foldcheck.ir.types import scalar_of
from foldcheck.semantics.function_attributes import (
    FUNCTIONS,
    OF_ARGUMENTS,
    OF_RESULTS,
    unread_attributes,
)

_INDEX_WIDTHS = (64, 32, 16)
_SPIRV_INDEX_WIDTH = 32
_CALLS = ("func.call", "llvm.call", "spirv.FunctionCall")
_CAUSE = "the signature changed"


class Held(NamedTuple):
    """A value of the type `old` is one of the type `new`, which is passed as these `parts`."""

    old: Type
    new: Type
    parts: tuple[Type, ...]


class Signature(NamedTuple):
    inputs: Sequence[Held]
    results: Sequence[Held]
    new: FunctionType


class Restored(NamedTuple):
    program: Program
    index_width: int
    related: str
    """The pairs of types, in words."""


def restored(before: Program, after: Program, own_width: int) -> Restored:
    """Raises `Unsupported` if no relation fits. `own_width` is that of `index` in the input."""
    old, new = before.function, after.function
    if old.name not in ("func.func", "spirv.func") or new.name not in FUNCTIONS:
        what = (
            f"signature of the {old.name} changed"
            if old.name == new.name
            else f"{old.name} became a {new.name}"
        )
        raise Unsupported(f"the {what}", cause=_CAUSE)
    if str(new.attributes.get("function_type")).endswith("...)>"):
        raise Unsupported(f"the {old.name} became variadic", cause=_CAUSE)
    for width in dict.fromkeys([own_width, *_INDEX_WIDTHS]):
        if signature := _matched(before.type, after.type, width):
            break
    else:
        raise Unsupported(f"the signature changed from {before.type} to {after.type}", cause=_CAUSE)
    program = after.clone()
    symbols = dict(program.symbols)
    is_recursive = any(path[0] == before.name for op in program.walk() for path in paths_in(op))
    if is_recursive and any(map(_has_spare_bits, (*signature.inputs, *signature.results))):
        raise Unsupported(f"@{before.name} hands itself bits that no relation fixes", cause=_CAUSE)
    boundaries = {before.name: signature} | _declarations(before, symbols, width)
    for top in (program.function, *symbols.values()):
        for block in list(top.blocks()):
            block.operations = [x for op in block.operations for x in _call(op, boundaries)]
    rows = [x for each in boundaries.values() for x in (*each.inputs, *each.results)]
    words = dict.fromkeys(f"{x.old} as {x.new}" for x in rows if x.old is not x.new)
    function = _with_signature(program.function, before, signature)
    return Restored(Program(function, symbols), width, ", ".join(words))


def _has_spare_bits(row: Held) -> bool:
    """Whether narrow numbers are held in wide ones. A boundary would tidy what lies above them."""
    old = getattr(scalar_of(row.old), "width", 64)
    widths = [getattr(scalar_of(x), "width", 0) for x in leaf_types([row.new])]
    return not isinstance(row.old, MemRefType) and max(widths, default=0) > old


def lowered_index_width(before: Program, after: Program, own_width: int) -> int:
    """The width at which an output holds `index`, by the casts or else the dialect that it adds."""
    casts = _used_casts(after) - _used_casts(before)

    def related(width: int) -> int:
        pairs = casts.elements()
        return sum(bool(relation(a, b, width) or relation(b, a, width)) for a, b in pairs)

    best = max([own_width, *_INDEX_WIDTHS], key=related)
    is_stated = related(best) > min(map(related, _INDEX_WIDTHS))
    old, new = (sum(op.dialect == "spirv" for op in x.function.walk()) for x in (before, after))
    return best if is_stated or new <= old else _SPIRV_INDEX_WIDTH


def _used_casts(program: Program) -> Counter[tuple[Type, Type]]:
    ops = list(program.function.walk())
    used = {value for op in ops for value in op.operands}
    return Counter(
        (op.operands[0].type, op.results[0].type)
        for op in ops
        if op.name == UnrealizedConversionCast.name and len(op.operands) == len(op.results) == 1
        if op.result in used
    )


def _matched(old: FunctionType, new: FunctionType, width: int) -> Signature | None:
    results = new.results
    if len(old.results) > 1 and len(results) == 1:
        results = member_types(results[0]) or ()
    rows = _in_turn(old.inputs, new.inputs, width), _in_turn(old.results, results, width)
    return None if rows[0] is None or rows[1] is None else Signature(rows[0], rows[1], new)


def _in_turn(olds: Sequence[Type], news: Sequence[Type], width: int) -> list[Held] | None:
    """A memref may be passed as the members of its descriptor."""
    rows: list[Held] = []
    left = tuple(news)
    for old in olds:
        ways = [Held(old, left[0], left[:1])] if left else []
        if isinstance(old, MemRefType) and left[:2] == (POINTER, POINTER) and len(news) > len(olds):
            descriptor = descriptor_type(old.rank, width)
            ways = [Held(old, descriptor, leaf_types([descriptor]))]
        if not ways or left[: len(parts := ways[0].parts)] != parts:
            return None
        if not relation(old, ways[0].new, width):
            return None
        rows, left = rows + ways, left[len(parts) :]
    return None if left else rows


def _declarations(
    before: Program, symbols: dict[str, Operation], width: int
) -> dict[str, Signature]:
    """Puts the input's declarations back among the output's `symbols`."""
    found = {}
    for name, new in symbols.items():
        old = before.symbols.get(name)
        if new.name not in FUNCTIONS or not is_declaration(new):
            continue
        if old is None and new.name != before.function.name and name not in LIBRARY:
            cause = "a call that a lowering made"
            raise Unsupported(f"only the output calls @{name}, which has no meaning", cause=cause)
        if old is None or old.name not in FUNCTIONS or not is_declaration(old):
            continue
        types = Program(old).type, Program(new).type
        if old.name == new.name and types[0] is types[1]:
            continue
        signature = _matched(*types, width)
        if not signature or unread_attributes(old) != _by_old_places(new, signature):
            raise Unsupported(f"the declaration of @{name} has changed", cause=_CAUSE)
        symbols[name], found[name] = old, signature
    return found


class _Casts(list[Operation]):
    def cast(self, values: Sequence[Value], types: Sequence[Type]) -> Sequence[Value]:
        if types_of(values) == [*types]:
            return values
        name = UnrealizedConversionCast.name
        self.append(Operation(name, values, types, {AT_BOUNDARY: UNIT}))
        return self[-1].results

    def lowered(self, values: Sequence[Value], rows: Sequence[Held]) -> list[Value]:
        pairs = zip(values, rows, strict=True)
        return [v for x, row in pairs for v in self.cast(self.cast([x], [row.new]), row.parts)]

    def lifted(self, values: Sequence[Value], rows: Sequence[Held]) -> list[Value]:
        given = iter(self.cast(values, [part for row in rows for part in row.parts]))
        parts = [[next(given) for _ in row.parts] for row in rows]
        pairs = zip(parts, rows, strict=True)
        return [self.cast(self.cast(x, [row.new]), [row.old])[0] for x, row in pairs]


def _call(op: Operation, boundaries: dict[str, Signature]) -> Iterator[Operation]:
    named = [path[0] for path in paths_in(op) if path[0] in boundaries]
    if not named:
        yield op
        return
    callee = op.attributes.get("callee")
    signature = boundaries[named[0]]
    is_call = op.name in _CALLS and callee == SymbolAttr(named[0])
    if not is_call or unread_attributes(op) or types_of(op.operands) != [*signature.new.inputs]:
        raise Unsupported(f"{op.name} names @{named[0]}, whose signature changed", cause=_CAUSE)
    if any(is_buffered(row.old, row.new) for row in signature.inputs):
        raise Unsupported(f"@{named[0]} may write the buffer of a tensor", cause=_CAUSE)
    ops = _Casts()
    given = ops.lifted(op.operands, signature.inputs)
    types = [row.old for row in signature.results]
    ops.append(call := Operation("func.call", given, types, {"callee": SymbolAttr(named[0])}))
    made = ops.lowered(call.results, signature.results)
    yield from ops
    if op.results:
        yield _giving(op.results, made)


def _giving(results: list[Value], values: Sequence[Value]) -> Operation:
    """A cast that defines values which other ops use already."""
    op = Operation(UnrealizedConversionCast.name, values, (), {AT_BOUNDARY: UNIT})
    op.results = results
    for value in results:
        value.owner = op
    return op


def _by_old_places(function: Operation, signature: Signature) -> dict[str, Attribute]:
    """Its attributes, with those of arguments and results at the value that each speaks of.

    One that would say something else of the old type gets a name that the input cannot have.
    """
    found = dict(unread_attributes(function))
    is_packed = len(signature.results) != len(signature.new.results)
    for key, rows in ((OF_ARGUMENTS, signature.inputs), (OF_RESULTS, signature.results)):
        if not isinstance(listed := found.get(key), ArrayAttr):
            continue
        items, moved = iter(listed.items), []
        is_of_all = is_packed and key == OF_RESULTS
        for row in rows:
            own = listed.items if is_of_all else islice(items, len(row.parts))
            entries = [
                (name if _says_the_same(row, name, x) and not is_of_all else f"{name} anew", x)
                for item in own
                for name, x in getattr(item, "entries", ())
            ]
            moved.append(DictAttr(tuple(entries)))
        found[key] = ArrayAttr(tuple(moved))
    return found


def _says_the_same(row: Held, name: str, given: Attribute) -> bool:
    """Whether an attribute does of both types. Of a wider one, it names other floats or signs."""
    if is_buffered(row.old, row.new):
        return (name, str(given)) == ("bufferization.writable", "true")
    are_integers = all(isinstance(type, IntegerType) for type in (row.old, row.new))
    is_alike = isinstance(row.old, MemRefType) or (are_integers and not _has_spare_bits(row))
    return len(row.parts) == 1 and (row.old is row.new or is_alike)


def _with_signature(function: Operation, before: Program, signature: Signature) -> Operation:
    entry, *rest = function.regions[0]
    arguments, ops = [Value(row.old) for row in signature.inputs], _Casts()
    given = ops.lowered(arguments, signature.inputs)
    rows = [row for row in signature.inputs for _ in row.parts]
    buffers = [
        (x, row) for x, row in zip(given, rows, strict=True) if is_buffered(row.old, row.new)
    ]
    ops += [_giving([old], [new]) for old, new in zip(entry.arguments, given, strict=True)]
    blocks = [Block(arguments, [*ops, *entry.operations]), *rest]
    for block in blocks:
        # A terminator with no meaning may return too.
        if block.operations and not (last := block.operations[-1]).successors:
            ops = _Casts()
            for buffer, row in buffers:
                # The caller still owns it, and may read it.
                ops.cast([buffer], [row.old])
            if returns_from(last, function):
                last = Operation("func.return", ops.lifted(last.operands, signature.results))
            block.operations[-1:] = [*ops, last]
    attributes = _by_old_places(function, signature)
    attributes |= {"sym_name": StringAttr(before.name), "function_type": TypeAttr(before.type)}
    if not is_public(function):
        attributes["sym_visibility"] = StringAttr("private")
    return Operation("func.func", attributes=attributes, regions=[blocks])
