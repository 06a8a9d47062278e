"""The attributes of a function, its arguments and its results.

Those in `value_attributes` have a meaning. A proof needs all others to be the same on both sides,
and a witness may not break what they promise.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from foldcheck.ir import (
    UNIT,
    ArrayAttr,
    Attribute,
    DictAttr,
    IntegerAttr,
    Operation,
    Program,
    types_of,
)
from foldcheck.ir.modules import MODULES
from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.blocks import is_global
from foldcheck.semantics.memory.overlaps import overlap
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.value_attributes import NO_UNDEF, POISONING, Meaning, meaning_of
from foldcheck.terms import FALSE, TRUE, Datum, Term, any_of
from foldcheck.terms.tokens import Token

FUNCTIONS = ("func.func", "llvm.func", "spirv.func")
"""These run their bodies once, on the caller's thread, unless an attribute says more."""
_CALLS = ("func.call", "llvm.call")
OF_ARGUMENTS, OF_RESULTS = "arg_attrs", "res_attrs"
IN_ANY_THREAD = "foldcheck.fragment"
"""As any attribute that may promise something, it holds the output to the input's accesses."""
_OF_VALUES = frozenset([OF_ARGUMENTS, OF_RESULTS])
_OF_ANY_FUNCTION = frozenset(["function_type", "sym_name", "sym_visibility"])
_READ = _OF_ANY_FUNCTION | {"no_inline", "callee", "operandSegmentSizes"}
_NO_PROMISES = frozenset([MODULES, "llvm.emit_c_interface", "dso_local"])
_LLVM_DEFAULTS = {
    "CConv": ["#llvm.cconv<ccc>"],
    "TailCallKind": ["#llvm.tailcallkind<none>"],
    "fastmathFlags": ["#llvm.fastmath<none>"],
    "linkage": [f"#llvm.linkage<{name}>" for name in ("external", "internal", "private")],
    "op_bundle_sizes": ["array<i32>"],
    "unnamed_addr": ["0 : i64"],
    "visibility_": ["0 : i64"],
}
_SPIRV_HINTS = [f"#spirv.function_control<{name}>" for name in ("None", "Inline", "DontInline")]
_DEFAULTS = {"llvm": _LLVM_DEFAULTS, "spirv": {"function_control": _SPIRV_HINTS}}
_CALLING_CONVENTION = frozenset(["llvm.signext", "llvm.zeroext", "llvm.inreg"])
_UNDERSTOOD = _CALLING_CONVENTION | {
    *("llvm.noundef", "llvm.range", "llvm.noalias", "llvm.align"),
    *("llvm.emit_c_interface", "llvm.linkage", "llvm.readnone", OF_ARGUMENTS, OF_RESULTS),
}


def unread_attributes(op: Operation) -> Mapping[str, Attribute]:
    """Of a function or a call."""
    if op.dialect not in ("func", "llvm", "spirv"):
        return {key: value for key, value in op.attributes.items() if key not in _OF_ANY_FUNCTION}
    if _READ.issuperset(op.attributes):
        return {}
    return {
        key: value
        for key, value in op.attributes.items()
        if key not in _READ
        and str(value) not in _DEFAULTS.get(op.dialect, {}).get(key, ())
        and (key not in (OF_ARGUMENTS, OF_RESULTS) or any(_entries(op, key)))
    }


def without_meaning(op: Operation) -> dict[str, Hashable]:
    """As `unread_attributes`, for whoever has the arguments and results go through `trusting`."""
    found: dict[str, Hashable] = dict(unread_attributes(op))
    for key in _OF_VALUES & found.keys() if op.name in FUNCTIONS + _CALLS else ():
        found[key] = tuple(row[:3] for row in _with_meanings(op, key) if row[3] is None)
    return {key: value for key, value in found.items() if value != ()}


def promises_only_values(op: Operation) -> bool:
    """Whether all that a function or a call promises has a meaning."""
    return _READ.issuperset(op.attributes) or without_meaning(op).keys() <= _NO_PROMISES


def defined_arguments(function: Operation) -> frozenset[int]:
    rows = _with_meanings(function, OF_ARGUMENTS)
    return frozenset(place for place, name, _, meaning in rows if meaning and name == NO_UNDEF)


def promises_nothing(function: Operation) -> bool:
    return (
        _READ.issuperset(function.attributes) or unread_attributes(function).keys() <= _NO_PROMISES
    )


def speaks_only_of_values(function: Operation) -> bool:
    """Whether all that it promises is of its arguments and results."""
    return of_the_body(function).keys() <= _NO_PROMISES | {IN_ANY_THREAD}


def is_plain_function(function: Operation, *, for_a_witness: bool) -> bool:
    """An attribute may make an `llvm.func` a kernel, which many threads run."""
    if function.name == "func.func":
        return True
    return function.name in FUNCTIONS and (for_a_witness or speaks_only_of_values(function))


def of_the_body(function: Operation) -> dict[str, Attribute]:
    """The attributes that may bear on any part of its body."""
    return {key: x for key, x in unread_attributes(function).items() if key not in _OF_VALUES}


def may_promise_more(op: Operation) -> bool:
    """Whether an attribute of a call or a declaration may rule out what a witness has it do."""
    rows = _with_meanings(op, OF_ARGUMENTS)
    keys = [*unread_attributes(op), *(name for _, name, _, meaning in rows if not meaning)]
    return any(key.startswith("llvm.") or "." not in key for key in set(keys) - _UNDERSTOOD)


def is_declared_pure(function: Operation) -> bool:
    return function.attributes.get("llvm.readnone") == UNIT


def _entries(op: Operation, key: str) -> Iterator[tuple[int, str, Attribute]]:
    listed = op.attributes.get(key)
    for place, item in enumerate(listed.items if isinstance(listed, ArrayAttr) else ()):
        for name, given in item.entries if isinstance(item, DictAttr) else ():
            yield place, name, given


def _with_meanings(op: Operation, key: str) -> list[tuple[int, str, Attribute, Meaning | None]]:
    """Those that make poison come first, since the others then make that undefined."""
    listed, types = op.attributes.get(key), None
    if not isinstance(listed, ArrayAttr):
        return []
    if op.name in FUNCTIONS:
        type = Program(op).type
        types = type.inputs if key == OF_ARGUMENTS else type.results
    elif op.name in _CALLS:
        types = tuple(types_of(op.operands if key == OF_ARGUMENTS else op.results))
    fits = types is not None and len(types) == len(listed.items)
    rows = [
        (place, name, given, meaning_of(name, given, types[place]) if types and fits else None)
        for place, name, given in _entries(op, key)
    ]
    return sorted(rows, key=lambda row: row[1] not in POISONING)


def trusting(ctx: Context, op: Operation, key: str, data: Sequence[Datum]) -> list[Datum]:
    """The arguments or results, as LLVM takes them. What has no meaning binds only a witness."""
    data = list(data)
    for place, name, given, meaning in _with_meanings(op, key):
        if place >= len(data):
            continue
        if meaning:
            data[place] = meaning(ctx, data[place])
        elif (
            ctx.stance.is_excusing and name.startswith("llvm.") and name not in _CALLING_CONVENTION
        ):
            if isinstance(datum := data[place], MemRef):
                ctx.undefined_if(
                    _breaks(ctx, datum, [*data[:place], *data[place + 1 :]], name, given)
                )
            elif not isinstance(datum, Token):
                data[place] = datum.poison_if(TRUE)
    return data


def _breaks(
    ctx: Context, datum: MemRef, others: Sequence[Datum], name: str, given: Attribute
) -> Term:
    """When a memref or a pointer is known to break its attribute."""
    if name == "llvm.noalias":
        views = [x for x in others if isinstance(x, MemRef)]
        return any_of([is_global(datum.block), *(overlap(ctx, datum, other) for other in views)])
    if name == "llvm.align" and isinstance(given, IntegerAttr):
        return ctx.memory.misaligned(ctx, datum.start, (), given.value)
    return FALSE
