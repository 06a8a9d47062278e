"""`foldcheck ops`."""

from typing import NamedTuple

from foldcheck.api.options import Path, Paths, listed
from foldcheck.downstream.definitions.model import OpDefinition
from foldcheck.downstream.targets import (
    definitions_in,
    is_dialect_file,
    is_python,
    load_dialect,
    ops_named,
)
from foldcheck.errors import FoldcheckError
from foldcheck.semantics import registry
from foldcheck.strategies.generator import can_generate


class OpSupport(NamedTuple):
    name: str
    can_generate: bool
    can_prove: bool


def ops(dialect: Path | None = None, *, dialects: Paths = ()) -> list[OpSupport]:
    """The ops that have a meaning or a definition: all, or those of one target of `fuzz`."""
    defined = _defined(dialect, dialects)[0]
    classes = [op for each in defined if (op := registry.lookup(each.name))]
    if dialect is None:
        classes = registry.all_ops()
    elif not defined or is_python(listed(dialect)[0]) or registry.all_ops(listed(dialect)[0]):
        classes += ops_named(listed(dialect)[0])
    drawn = {op.name for op in defined if not op.ends_block}
    found = {op.name: OpSupport(op.name, op.name in drawn, False) for op in defined}
    for op in classes:
        can_prove = op.can_prove and bool(op.meaning or op.terminator or op.name not in found)
        found[op.name] = OpSupport(op.name, can_generate(op) or op.name in drawn, can_prove)
    return sorted(found.values())


def skeleton(dialect: Path | None = None, *, dialects: Paths = ()) -> str:
    """Python declarations of the ops that TableGen or IRDL files define, without meanings."""
    from foldcheck.downstream.definitions import skeleton

    defined, paths = _defined(dialect, dialects)
    if not defined:
        what = f"that defines {listed(dialect)[0]}" if dialect else "of op definitions"
        raise FoldcheckError(f"--skeleton needs a file {what}; give --dialect FILE.td, or IRDL")
    return skeleton.skeleton(defined, paths)


def _defined(dialect: Path | None, dialects: Paths) -> tuple[list[OpDefinition], list[str]]:
    """The target's op definitions, and the files that have them."""
    for extra in listed(dialects):
        load_dialect(extra)
    names = listed(dialect)
    is_file = any(map(is_dialect_file, names))
    files = definitions_in(names if is_file else listed(dialects))
    wanted = () if is_file else names
    defined = [
        op
        for file in files
        for op in file.ops
        if not wanted or wanted[0] in (op.name, op.name.partition(".")[0])
    ]
    return defined, [file.path for file in files]
