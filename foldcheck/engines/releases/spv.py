"""Before `differences.SPIRV_NAME`, the dialect was called `spv`, and its enums were numbers."""

from functools import partial

from foldcheck.ir import I32, Attribute, OpaqueAttr, Operation, Type, integer_attr, parse_type
from foldcheck.ir.retyping import change_types

_ENUMS = {
    "function_control": {0: "None", 1: "Inline", 2: "DontInline"},
    "loop_control": {0: "None", 1: "Unroll", 2: "DontUnroll"},
    "memory_access": {0: "None", 1: "Volatile", 2: "Aligned", 4: "Nontemporal"},
    "selection_control": {0: "None", 1: "Flatten", 2: "DontFlatten"},
    "storage_class": {7: "Function"},
}
"""The cases that a meaning reads. Any other stays as it is, and has none."""

_Cases = dict[tuple[str, Attribute], Attribute]
_NAMED: _Cases = {
    (key, integer_attr(number, I32)): OpaqueAttr(f"#spirv.{key}<{name}>")
    for key, cases in _ENUMS.items()
    for number, name in cases.items()
}
_NUMBERED: _Cases = {(key, name): number for (key, number), name in _NAMED.items()}


def _rename(old: str, new: str, cases: _Cases, root: Operation) -> None:
    def name(text: str) -> str:
        return new + text.removeprefix(old) if text.startswith(old) else text

    def retype(type: Type) -> Type:
        has_old = f"!{old}" in type.text
        return parse_type(type.text.replace(f"!{old}", f"!{new}")) if has_old else type

    def attribute(op: Operation, key: str, value: Attribute) -> Attribute:
        if key in _ENUMS and op.name.startswith(old) and (key, value) in cases:
            return cases[key, value]
        is_own = isinstance(value, OpaqueAttr) and value.text.startswith(f"#{old}")
        return OpaqueAttr(str(value).replace(f"#{old}", f"#{new}")) if is_own else value

    for op in (root, *root.walk()):
        op.attributes = {name(key): attribute(op, key, x) for key, x in op.attributes.items()}
        op.name = name(op.name)
    change_types(root, retype)


as_spirv = partial(_rename, "spv.", "spirv.", _NAMED)
as_spv = partial(_rename, "spirv.", "spv.", _NUMBERED)
