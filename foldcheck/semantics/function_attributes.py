"""The attributes of a function, its arguments and its results.

Those in `value_attributes` and `effects` have a meaning. A proof needs all others to be the same on
both sides, and a witness may not break what they promise.
"""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

from foldcheck.ir import (
    UNIT,
    ArrayAttr,
    Attribute,
    IntegerAttr,
    Operation,
    Program,
    TypeAttr,
    types_of,
)
from foldcheck.ir.aggregates import is_pointer, leaf_types
from foldcheck.ir.modules import MODULES, is_in_plain_modules
from foldcheck.semantics.context import Context
from foldcheck.semantics.effects import (
    OF_AN_ARGUMENT,
    copied_arguments,
    entries,
    function_attrs,
    is_argument_attr,
    without_function_attrs,
)
from foldcheck.semantics.memory.blocks import is_global
from foldcheck.semantics.memory.overlaps import overlap
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.value_attributes import NO_UNDEF, POISONING, Meaning, copy_of, meaning_of
from foldcheck.terms import FALSE, TRUE, Datum, Term, any_of
from foldcheck.terms.tokens import Token

FUNCTIONS = ("func.func", "llvm.func", "spirv.func")
"""These run their bodies once, on the caller's thread, unless an attribute says more."""
_INTRINSICS = ("memset", "memcpy", "memmove", "masked.expandload", "masked.compressstore")
_CALLS = ("func.call", "llvm.call", *(f"llvm.intr.{name}" for name in _INTRINSICS))
OF_ARGUMENTS, OF_RESULTS = "arg_attrs", "res_attrs"
IN_ANY_THREAD = "foldcheck.fragment"
"""As any attribute that may promise something, it holds the output to the input's accesses."""
_OF_VALUES = frozenset([OF_ARGUMENTS, OF_RESULTS])
_OF_ANY_FUNCTION = frozenset(["function_type", "sym_name", "sym_visibility"])
_READ_OF_A_FUNCTION = _OF_ANY_FUNCTION | {"no_inline"}
_READ_OF_A_CALL = frozenset(["no_inline", "callee", "operandSegmentSizes"])
_HINTS_ANYWHERE = frozenset([MODULES, "llvm.emit_c_interface", "dso_local"])
_HINTS = frozenset(
    [
        *("always_inline", "inline_hint", "optimize_none", "uwtable_kind", "frame_pointer"),
        *("target_cpu", "tune_cpu", "target_features", "alignment", "section", "comdat"),
        *("unnamed_addr", "visibility_", "var_callee_type", "function_entry_count"),
    ]
)
_PASSED_HINT = re.compile(
    r'"(cold|hot|optsize|minsize|ssp\w*|noredzone|nonlazybind)"'
    r'|\["(target-cpu|min-legal-vector-width|stack-protector-buffer-size|no-trapping-math)", .*'
)
_MODE = re.compile(r'denormal|fp.math" *, "true|strictfp|"naked"')
_IN_STEP = ("convergent", "noduplicate", "mapping")
_MARKS = frozenset([*_IN_STEP, "passthrough"])
_TAIL = "#llvm.tailcallkind<tail>"
_LLVM_DEFAULTS = {
    "CConv": ["#llvm.cconv<ccc>"],
    "TailCallKind": ["#llvm.tailcallkind<none>"],
    "fastmathFlags": ["#llvm.fastmath<none>"],
    "linkage": [f"#llvm.linkage<{name}>" for name in ("external", "internal", "private")],
    "op_bundle_sizes": ["array<i32>"],
    "unnamed_addr": ["0 : i64", "1 : i64"],
    "visibility_": ["0 : i64"],
}
_SPIRV_HINTS = [f"#spirv.function_control<{name}>" for name in ("None", "Inline", "DontInline")]
_DEFAULTS = {"llvm": _LLVM_DEFAULTS, "spirv": {"function_control": _SPIRV_HINTS}}
_TELL_BUFFERS_APART = ("bufferization.dealloc", "memref.extract_aligned_pointer_as_index")
_CALLING_CONVENTION = frozenset(["llvm.signext", "llvm.zeroext", "llvm.inreg"])
_UNDERSTOOD = _CALLING_CONVENTION | {
    *("llvm.noundef", "llvm.range", "llvm.noalias", "llvm.align"),
    *("llvm.emit_c_interface", "llvm.linkage", "llvm.readnone", OF_ARGUMENTS, OF_RESULTS),
}


def _read(op: Operation) -> frozenset[str]:
    return _READ_OF_A_FUNCTION if op.regions else _READ_OF_A_CALL


def unread_attributes(op: Operation) -> Mapping[str, Attribute]:
    """Of a function or a call."""
    if op.dialect not in ("func", "llvm", "spirv"):
        return {key: value for key, value in op.attributes.items() if key not in _OF_ANY_FUNCTION}
    if _read(op).issuperset(op.attributes):
        return {}
    return {
        key: value
        for key, value in op.attributes.items()
        if key not in _read(op)
        and str(value) not in _DEFAULTS.get(op.dialect, {}).get(key, ())
        and (key not in (OF_ARGUMENTS, OF_RESULTS) or any(entries(op, key)))
    }


def without_meaning(op: Operation) -> dict[str, Hashable]:
    """As `unread_attributes`, for whoever has the arguments and results go through `trusting`."""
    found: dict[str, Hashable] = dict(_but_for_effects(op))
    for key in _OF_VALUES & found.keys() if op.name in FUNCTIONS + _CALLS else ():
        rows, is_read = _with_meanings(op, key), key == OF_ARGUMENTS
        unread = [x[:3] for x in rows if not (x[3] or (is_read and is_argument_attr(op, x[1])))]
        # Beside one such as `byval`, an alignment also says how the value is passed.
        places = {place for place, _, _ in unread}
        found[key] = (*unread, *(x[:3] for x in rows if x[1] == "llvm.align" and x[0] in places))
    return {key: value for key, value in found.items() if value != ()}


def _but_for_effects(op: Operation) -> dict[str, Attribute]:
    rows = [(key, without_function_attrs(op, key, x)) for key, x in unread_attributes(op).items()]
    is_read = "TailCallKind" if is_tail_call(op) else None
    return {key: x for key, x in rows if x is not None and key != is_read}


def _is_hint(op: Operation, key: str, value: object) -> bool:
    """It promises nothing, though a proof needs it to be kept."""
    if op.dialect != "llvm":
        return key in _HINTS_ANYWHERE
    if key == "passthrough" and isinstance(value, ArrayAttr):
        return all(_PASSED_HINT.fullmatch(str(item)) for item in value.items)
    if key in _OF_VALUES and isinstance(value, tuple):
        return all(name in _CALLING_CONVENTION for _, name, _ in value)
    return key in _HINTS_ANYWHERE or key in _HINTS


def constrains_only_values(op: Operation, *, checks_effects: bool = False) -> bool:
    """Whether all that a function or a call promises is of values, or is checked by the caller."""
    if _read(op).issuperset(op.attributes):
        return True
    is_read = checks_effects or not (function_attrs(op) or is_tail_call(op))
    return is_read and all(_is_hint(op, *row) for row in without_meaning(op).items())


def is_tail_call(op: Operation) -> bool:
    """Its callee does not access the caller's stack."""
    return op.name == "llvm.call" and str(op.attributes.get("TailCallKind")) == _TAIL


def is_null_valid(function: Operation) -> bool:
    return "null_pointer_is_valid" in str(function.attributes.get("passthrough", ""))


def has_a_mode(function: Operation) -> bool:
    """Whether an attribute with no meaning lets LLVM give its body other results."""
    rest = _but_for_effects(function)
    is_flagged = any(key.startswith("denormal") or key.endswith("_fp_math") for key in rest)
    return (
        is_flagged or "memory_effects" in rest or bool(_MODE.search(str(rest.get("passthrough"))))
    )


def changes_a_call(call: Operation, callee: Operation) -> bool:
    """Whether attributes with no meaning let an `llvm.call` do other than run its callee's body."""
    if call.dialect != "llvm":
        return False
    rest = without_meaning(call)
    if rest.pop("CConv", None) != without_meaning(callee).get("CConv") or has_a_mode(callee):
        return True
    return not all(key in _OF_VALUES or _is_hint(call, key, x) for key, x in rest.items())


def passes_as_declared(call: Operation, callee: Operation) -> bool:
    """Whether the call states no way to pass a value but its callee's."""
    return all(
        row in [*entries(callee, key)]
        for key in _OF_VALUES
        for row in entries(call, key)
        if row[1] in _CALLING_CONVENTION
    )


def _says(op: Operation, word: str) -> bool:
    passed = op.attributes.get("passthrough")
    return word in op.attributes or (passed is not None and f'"{word}"' in str(passed))


def may_return_twice(op: Operation) -> bool:
    """Of a function or a call. The caller then goes on from there with what it has done since."""
    return _says(op, "returns_twice")


def is_one_of_a_group(program: Program) -> bool:
    """Whether a plain function shows that it runs in step with other threads, as on a GPU."""
    function = program.function
    if function.dialect == "spirv" or not is_in_plain_modules(function):
        return True
    marked = [op for op in (*program.tops, *program.walk()) if not _MARKS.isdisjoint(op.attributes)]
    return any(_says(op, word) for op in marked for word in _IN_STEP)


def defined_arguments(function: Operation) -> frozenset[int]:
    rows = _with_meanings(function, OF_ARGUMENTS)
    return frozenset(place for place, name, _, meaning in rows if meaning and name == NO_UNDEF)


def readable_results(function: Operation) -> set[int]:
    rows = _with_meanings(function, OF_RESULTS)
    return {n for n, name, _, meaning in rows if meaning and "dereferenceable" in name}


def has_unchecked_promise(function: Operation, code: Iterable[Operation]) -> bool:
    """Whether it promises what is done through an argument, and equal accesses do not keep that.

    Only an `llvm.func` is held to such a promise. In any other, an equal pointer may stand in for
    the one that was meant, and a captured one for poison.
    """
    if OF_ARGUMENTS not in function.attributes or not any(function.regions):
        return False
    if function.name == "llvm.func":
        # To LLVM, the copy that `byval` makes is still an argument's memory.
        return "memory_effects" in function.attributes and bool(copied_arguments(function))
    names = {name for _, name, _ in entries(function, OF_ARGUMENTS)} & OF_AN_ARGUMENT.keys()
    return "llvm.nocapture" in names or (bool(names) and any(map(_shows_a_place, code)))


def _shows_a_place(op: Operation) -> bool:
    """Whether it may tell that two pointers or buffers are one."""
    has_pointer = any(map(is_pointer, leaf_types(types_of(op.operands))))
    return has_pointer or op.name in _TELL_BUFFERS_APART


def further_claims(op: Operation) -> set[str]:
    """The text of each attribute that has no meaning and is no hint."""
    found: set[str] = set()
    for key, value in without_meaning(op).items():
        if key == "passthrough" and isinstance(value, ArrayAttr):
            found.update(map(str, value.items))
        elif key in _OF_VALUES and isinstance(value, tuple):
            found.update(f"{key} {place} {name}" for place, name, _ in value)
        elif not _is_hint(op, key, value):
            found.add(key)
    return found


def only_of_values(op: Operation, harmless: Collection[str]) -> bool:
    """Whether each attribute of its arguments has a meaning, or is `harmless`."""
    return all(
        meaning or name in harmless for _, name, _, meaning in _with_meanings(op, OF_ARGUMENTS)
    )


def speaks_only_of_values(function: Operation) -> bool:
    """Whether no attribute may change what the ops of its body mean."""
    rest = _but_for_effects(function).items()
    return all(key in (*_OF_VALUES, IN_ANY_THREAD) or _is_hint(function, key, x) for key, x in rest)


def is_plain_function(function: Operation, *, for_a_witness: bool) -> bool:
    """An attribute may make an `llvm.func` a kernel, which many threads run."""
    if function.name == "func.func":
        return True
    return function.name in FUNCTIONS and (for_a_witness or speaks_only_of_values(function))


def of_the_body(function: Operation) -> dict[str, Attribute]:
    """The attributes that may bear on any part of its body."""
    return {key: x for key, x in unread_attributes(function).items() if key not in _OF_VALUES}


def may_constrain_more(op: Operation, *, checks_effects: bool = False) -> bool:
    """Whether an attribute of a call or a declaration may rule out what a witness has it do."""
    rows = _with_meanings(op, OF_ARGUMENTS)
    keys = [*unread_attributes(op), *(name for _, name, _, meaning in rows if not meaning)]
    if checks_effects and op.dialect == "llvm":
        rest = without_meaning(op)
        keys = [key for key, value in rest.items() if not _is_hint(op, key, value)]
        keys = [key for key in keys if key != OF_ARGUMENTS or not _only_copies(rest[key])]
        return bool(keys)
    return any(key.startswith("llvm.") or "." not in key for key in set(keys) - _UNDERSTOOD)


def _only_copies(rows: Any) -> bool:
    return all(name == "llvm.byval" or name in _CALLING_CONVENTION for _, name, _ in rows)


def is_declared_pure(function: Operation) -> bool:
    return function.attributes.get("llvm.readnone") == UNIT


def _with_meanings(op: Operation, key: str) -> list[tuple[int, str, Attribute, Meaning | None]]:
    """Those that make poison come first, since the others then make that undefined."""
    listed, types = op.attributes.get(key), None
    if not isinstance(listed, ArrayAttr):
        return []
    if op.name in FUNCTIONS:
        type = Program(op).type
        types = type.inputs if key == OF_ARGUMENTS else type.results
    elif op.name in _CALLS:
        is_indirect = op.name == "llvm.call" and "callee" not in op.attributes
        types = tuple(types_of(op.operands[is_indirect:] if key == OF_ARGUMENTS else op.results))
    fits = types is not None and len(types) == len(listed.items)
    rows = [
        (place, name, given, meaning_of(name, given, types[place]) if types and fits else None)
        for place, name, given in entries(op, key)
    ]
    return sorted(rows, key=lambda row: row[1] not in POISONING)


def trusting(ctx: Context, op: Operation, key: str, data: Sequence[Datum]) -> list[Datum]:
    """The arguments or results, as LLVM takes them. What has no meaning binds only a witness."""
    data = list(data)
    if key not in op.attributes:
        return data
    for place, name, given, meaning in _with_meanings(op, key):
        if place >= len(data):
            continue
        if meaning:
            data[place] = meaning(ctx, data[place])
        elif (
            key == OF_ARGUMENTS
            and ctx.program.function.name == "llvm.func"
            and is_argument_attr(op, name)
        ):
            continue
        elif (
            ctx.stance.is_excusing and name.startswith("llvm.") and name not in _CALLING_CONVENTION
        ):
            if isinstance(datum := data[place], MemRef):
                ctx.undefined_if(
                    _breaks(ctx, datum, [*data[:place], *data[place + 1 :]], name, given)
                )
            elif not isinstance(datum, Token):
                data[place] = datum.poison_if(TRUE)
    stated = {(place, name): given for place, name, given in entries(op, key)}
    for (place, name), given in stated.items() if op.dialect == "llvm" else ():
        # It changes how the argument is passed, so it must also be kept.
        if name == "llvm.byval" and isinstance(given, TypeAttr) and place < len(data):
            alignment = getattr(stated.get((place, "llvm.align")), "value", 0)
            if isinstance(pointer := data[place], MemRef):
                data[place] = copy_of(ctx, pointer, given.value, alignment)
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
