"""The attributes of a function, its arguments and its results.

A proof needs them to be the same on both sides. A witness may not break what they promise.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from foldcheck.ir import UNIT, ArrayAttr, Attribute, DictAttr, IntegerAttr, Operation
from foldcheck.ir.modules import MODULES
from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.blocks import is_global
from foldcheck.semantics.memory.overlaps import overlap
from foldcheck.semantics.memory.views import MemRef
from foldcheck.terms import FALSE, TRUE, Datum, Int, Lane, Shaped, Term, any_of
from foldcheck.terms.shaped import few_positions
from foldcheck.terms.tokens import Token

FUNCTIONS = ("func.func", "llvm.func", "spirv.func")
"""These run their bodies once, on the caller's thread, unless an attribute says more."""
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
_RANGE = re.compile(r"<i\d+, (-?\d+), (-?\d+)>$")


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
    keys = [*unread_attributes(op), *(name for _, name, _ in _entries(op, OF_ARGUMENTS))]
    return any(key.startswith("llvm.") or "." not in key for key in set(keys) - _UNDERSTOOD)


def is_declared_pure(function: Operation) -> bool:
    return function.attributes.get("llvm.readnone") == UNIT


def _entries(op: Operation, key: str) -> Iterator[tuple[int, str, Attribute]]:
    listed = op.attributes.get(key)
    for place, item in enumerate(listed.items if isinstance(listed, ArrayAttr) else ()):
        for name, given in item.entries if isinstance(item, DictAttr) else ():
            yield place, name, given


def trusting(ctx: Context, op: Operation, key: str, data: Sequence[Datum]) -> list[Datum]:
    """The arguments or results, as LLVM may take them to be. Only a witness is held to that."""
    data = list(data)
    for place, name, given in _entries(op, key) if ctx.stance.is_excusing else ():
        if place < len(data) and name.startswith("llvm.") and name not in _CALLING_CONVENTION:
            broken = _breaks(ctx, data, place, name, given)
            if broken is not None:
                ctx.undefined_if(broken)
            elif not isinstance(data[place], MemRef | Token):
                data[place] = data[place].poison_if(TRUE)
    return data


def _breaks(
    ctx: Context, data: Sequence[Datum], place: int, name: str, given: Attribute
) -> Term | None:
    """When a value breaks its attribute, if that is known."""
    datum = data[place]
    if name == "llvm.noundef" and isinstance(datum, Shaped):
        few = few_positions(datum.shape)
        return any_of([datum.at(at).poison for at in few]) if few else None
    if name == "llvm.noundef" and isinstance(datum, Lane):
        return any_of([poison for _, poison in datum.parts()])
    if name == "llvm.range" and isinstance(datum, Int) and (ends := _RANGE.search(str(given))):
        low, high = map(int, ends.groups())
        return ~(datum.bits - low).ult(high - low)
    if name == "llvm.noalias" and isinstance(datum, MemRef):
        others = [x for n, x in enumerate(data) if n != place and isinstance(x, MemRef)]
        return any_of([is_global(datum.block), *(overlap(ctx, datum, other) for other in others)])
    if name == "llvm.align" and isinstance(datum, MemRef) and isinstance(given, IntegerAttr):
        return ctx.memory.misaligned(ctx, datum.start, (), given.value)
    return FALSE if isinstance(datum, MemRef) else None
