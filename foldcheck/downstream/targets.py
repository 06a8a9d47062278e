"""The ops that a user's targets stand for: dialects, ops, and files of declarations."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from foldcheck.engines.user_modules import load_module, split_member
from foldcheck.errors import FoldcheckError, suggestion
from foldcheck.paths import is_tablegen
from foldcheck.protocol.engine import Engine
from foldcheck.semantics import registry
from foldcheck.semantics.op import declared_by_users
from foldcheck.strategies.generator import can_generate

if TYPE_CHECKING:
    from foldcheck.downstream.definitions.model import Definitions
    from foldcheck.semantics.op import Op

_IRDL = (".irdl", ".irdl.mlir")


def is_python(target: str) -> bool:
    return target.endswith(".py") or (":" in target and not _has_definitions(target))


def is_dialect_file(target: str) -> bool:
    """Whether a target stands for the ops of a file or module, as if `--dialect` named it."""
    return is_python(target) or is_tablegen(target) or target.lower().endswith(_IRDL)


def _has_definitions(dialect: str) -> bool:
    return is_tablegen(dialect) or dialect.lower().endswith((*_IRDL, ".mlir"))


def definitions_in(dialects: Sequence[str]) -> "list[Definitions]":
    """The TableGen and IRDL among `dialects`, and what their Python lists as `DEFINITIONS`."""
    paths = [dialect for dialect in dialects if _has_definitions(dialect)]
    for dialect in dialects:
        module = None if dialect in paths else load_module(split_member(dialect)[0])
        listed = getattr(module, "DEFINITIONS", ())
        for name in map(str, listed if isinstance(listed, list | tuple) else [listed]):
            beside = os.path.join(os.path.dirname(getattr(module, "__file__", "")), name)
            paths.append(beside if os.path.exists(beside) else name)
    if not paths:
        return []
    from foldcheck.downstream.definitions.loading import load_definitions

    return list({each.digest: each for each in map(load_definitions, paths)}.values())


def load_dialect(target: str) -> "list[type[Op]]":
    """Imports `file.py` or `module`, and gives the ops in it, or the one after a colon."""
    definitions_in([target])
    if _has_definitions(target):
        return []
    source, member = split_member(target)
    members = vars(load_module(source))
    if "xdsl" in sys.modules:
        from foldcheck.engines.xdsl.dialects import adopt_module, is_subject

        adopt_module(load_module(source))
        if is_subject(members.get(member)):
            return []
    declared = registry.all_ops()
    ops = {key: op for key, op in members.items() if isinstance(op, type) and op in declared}
    if member and member not in ops:
        hint = suggestion(member, ops) or "; name a subclass of foldcheck.Op"
        raise FoldcheckError(f"{source} declares no op {member}{hint}")
    own = [op for op in ops.values() if not op.__module__.startswith("foldcheck.")]
    # Classes that a loop makes have no name in the module.
    own += [op for op in declared if op.__module__ == members["__name__"] and op not in own]
    return [ops[member]] if member else own or list(ops.values())


def has_generator(name: str) -> bool:
    declared = registry.lookup(name)
    return declared is not None and can_generate(declared)


def overruled() -> list[str]:
    """The ops that a user has given a meaning in vain, since a built-in one comes first."""
    own = dict(declared_by_users)
    return [n for n, op in own.items() if vars(op).get("meaning") and registry.lookup(n) is not op]


def ops_named(target: str) -> "list[type[Op]]":
    if is_python(target):
        if ops := load_dialect(target):
            return ops
        if names := overruled():
            raise FoldcheckError(f"{target} declares only {names[0]}, which foldcheck has built in")
        raise FoldcheckError(f"{target} declares no op; subclass foldcheck.Op with a name in it")
    if target.endswith((".mlir", ".mlirbc")) or os.sep in target:
        raise FoldcheckError(
            f"{target} is no dialect, op or Python file; `foldcheck check` judges MLIR files, "
            "and --examples learns ops from them"
        )
    op = registry.lookup(target)
    if ops := [op] if op else registry.all_ops(target):
        return ops
    names = [op.name for op in registry.all_ops()]
    dialects = sorted({name.partition(".")[0] for name in names})
    exact = [name for name in names if name.partition(".")[2] == target]
    hint = f"; did you mean {exact[0]}?" if exact else suggestion(target, [*dialects, *names])
    hint = hint or "; `foldcheck ops` lists them, and --examples or --dialect adds your own"
    raise FoldcheckError(f"there is no dialect or op {target!r}{hint}")


def _every_op(dialects: Sequence[str]) -> "list[type[Op]]":
    """Not the ops that other code in this process happens to have declared."""
    built_in = list(filter(registry.is_built_in, registry.all_ops()))
    return built_in + [op for dialect in dialects for op in load_dialect(dialect)]


def ops_to_generate(targets: Sequence[str], dialects: Sequence[str], engine: Engine) -> list[str]:
    """With no targets, every op that both foldcheck and the engine know."""
    groups = {target: ops_named(target) for target in targets} or {"MLIR": _every_op(dialects)}
    known = engine.known_ops([op.name for ops in groups.values() for op in ops if can_generate(op)])
    for target, ops in groups.items():
        if not any(can_generate(op) for op in ops):
            raise FoldcheckError(
                f"foldcheck cannot generate {target}; `foldcheck ops` shows what it can, "
                "and `foldcheck check` judges your own functions"
            )
        if not any(op.name in known for op in ops):
            what = f"any op of {target}" if is_python(target) else target
            raise FoldcheckError(
                f"{engine.name} does not know {what}; name an engine that does with --engine"
            )
    return sorted(known)
