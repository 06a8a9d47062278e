"""Moves ops between the spelling of MLIR 22 and that of an older release."""

import re
from collections.abc import Callable
from functools import cache

from foldcheck.engines.releases import differences, tosa
from foldcheck.engines.releases.differences import NEWEST, Release, Respelt
from foldcheck.engines.releases.restructuring import DOWNGRADES, UPGRADES, drop, edit
from foldcheck.engines.releases.spv import as_spirv, as_spv
from foldcheck.ir import (
    DYNAMIC,
    I32,
    I64,
    Attribute,
    IntArrayAttr,
    Operation,
    dense_attr,
    integer_list,
    integers_of,
    parse_attribute,
    read_operations,
    tensor_type,
    vector_type,
)
from foldcheck.ir.retyping import change_types

_Numbers = tuple[int, ...]
_LIST_FORMS: dict[str, Callable[[_Numbers], Attribute]] = {
    "list": integer_list,
    "sizes": lambda values: integer_list(-1 if value == DYNAMIC else value for value in values),
    "vector": lambda values: dense_attr(values, vector_type([len(values)], I32)),
    "tensor": lambda values: dense_attr(values, tensor_type([len(values)], I32)),
}
_NEW_NAMES = {old: new for new, (_, old) in differences.RENAMED_OPS.items()}
_OLD_SPELLINGS = {
    (op, old.name): (name, olds[0])
    for (op, name), olds in differences.RESPELT_ATTRIBUTES.items()
    for old in olds
}
_DEFAULTS = {name: parse_attribute(text) for name, text in differences.DEFAULT_ATTRIBUTES.items()}
_OLD_KEYS = frozenset(key for _, key in _OLD_SPELLINGS)
_MAY_SAY_NOTHING = differences.NEW_ATTRIBUTE_NAMES.union(_DEFAULTS)
_FLAGGED_DIALECTS = ("affine.", "arith.", "math.", "complex.", "vector.")


def read_respelt(text: str, release: Release | None = None) -> list[Operation]:
    """The ops of generic-form `text` that `release` wrote, in the spelling of MLIR 22."""
    operations = read_operations(text)
    release = release or release_of(text)
    for op in operations:
        if release.major < differences.SPIRV_NAME and "spv." in text:
            as_spirv(op)
        upgrade(op, release)
    if release.major < differences.STRIDED_LAYOUTS and "memref" in text:
        from foldcheck.engines.releases.layouts import as_strided

        for op in operations:
            change_types(op, as_strided)
    return operations


def release_of(text: str) -> Release:
    """The newest release that could have written `text`, going by its spelling."""
    majors = [since - 1 for since, old in differences.RENAMED_OPS.values() if f'"{old}"' in text]
    majors += [since - 1 for sign, since in differences.OLD_SIGNS.items() if sign in text]
    for (op, name), olds in differences.RESPELT_ATTRIBUTES.items():
        for old in olds if op == "*" or f'"{op}"' in text else ():
            value = {"list": "[", "sizes": "[", "": ""}.get(old.form, "dense")
            if (old.form or old.name != name) and re.search(
                rf"\b{old.name} = {re.escape(value)}", text
            ):
                majors.append(old.since - 1)
    # An op of another dialect may have an attribute that looks like an old one.
    least = differences.PROPERTIES if re.search(r"<(?<=[)\] ]<)\{", text) else 0
    return Release(min([m for m in majors if m >= least], default=NEWEST), is_guess=True)


def upgrade(root: Operation, release: Release) -> None:
    """Respells, in place, all that `root` holds, and drops the flags that say nothing."""
    is_old, has_tosa = release.major < NEWEST, False
    for op in (root, *root.walk()):
        attributes = op.attributes
        has_tosa = has_tosa or op.name.startswith("tosa.")
        if not _MAY_SAY_NOTHING.isdisjoint(attributes):
            _drop_idle(op, release)
        if release.major < differences.PROPERTIES:
            _drop_foreign(op)
        if is_old:
            if not _OLD_KEYS.isdisjoint(attributes):
                _upgrade_attributes(op)
            op.name = _NEW_NAMES.get(op.name, op.name)
            for since, step in UPGRADES.get(op.name, ()):
                if release.major < since:
                    step(op)
    if has_tosa:
        tosa.upgrade(root)


def _is_default(op: Operation, name: str) -> bool:
    return op.attributes[name] == _DEFAULTS[name] and op.name.startswith(_FLAGGED_DIALECTS)


def _drop_idle(op: Operation, release: Release) -> None:
    """Drops each default, and each attribute that the release keeps with no meaning.

    One that stands among the properties is the op's own, whatever the table says.
    """
    may_ignore = release.major < differences.MAIN and not release.is_guess
    for key in op.attributes:
        if (key in _DEFAULTS and _is_default(op, key)) or (
            may_ignore and key not in op.properties and not _has_attribute(release, op.name, key)
        ):
            drop(op, key)


def _drop_foreign(op: Operation) -> None:
    """With no properties, nothing later tells these from the op's own."""
    for key, ops in differences.NEVER_OWN.items():
        if key in op.attributes and ops.fullmatch(op.name):
            drop(op, key)


def _upgrade_attributes(op: Operation) -> None:
    for key, value in op.attributes.items():
        if entry := _OLD_SPELLINGS.get((op.name, key)) or _OLD_SPELLINGS.get(("*", key)):
            name, old = entry
            numbers = integers_of(value)
            if old.form and numbers is not None and not isinstance(value, IntArrayAttr):
                if old.form == "sizes":
                    numbers = tuple(DYNAMIC if number == -1 else number for number in numbers)
                value = IntArrayAttr(numbers, I32 if old.form in ("vector", "tensor") else I64)
            drop(op, key)
            edit(op, **{name: value})


_has_attribute = cache(Release.has_attribute)


def downgrade(root: Operation, release: Release) -> Operation:
    """`root`, or a copy of it that `release` reads as the same program."""
    if release.major >= NEWEST:
        return root
    try:
        return _downgraded(root.clone(), release)
    except (ValueError, LookupError):
        # A mutant may lack an operand, or have too long a list. Every release refuses this op.
        return Operation("builtin.malformed")


def _downgraded(root: Operation, release: Release) -> Operation:
    tosa.downgrade(root, release.major)
    if release.major < differences.SPIRV_NAME:
        as_spv(root)
    for op in (root, *root.walk()):
        for since, step in DOWNGRADES.get(op.name, ()):
            if release.major < since:
                step(op)
        for key, value in op.attributes.items():
            if old := _old_spelling(op.name, key, release):
                numbers = integers_of(value)
                if old.form and numbers is not None:
                    value = _LIST_FORMS[old.form](numbers)
                drop(op, key)
                edit(op, **{old.name: value})
            elif key in _DEFAULTS and _is_default(op, key):
                drop(op, key)
        op.name = release.own_name(op.name)
        op.properties = ()
    if release.major < differences.STRIDED_LAYOUTS:
        from foldcheck.engines.releases.layouts import as_affine_map

        change_types(root, as_affine_map)
    return root


@cache
def _old_spelling(op: str, name: str, release: Release) -> Respelt | None:
    table = differences.RESPELT_ATTRIBUTES
    spellings = table.get((op, name)) or table.get(("*", name), ())
    return next((old for old in spellings if release.major < old.since), None)
