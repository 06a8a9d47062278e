"""What `verify` is given: its op classes, their neighbours, their files and their engine."""

import inspect
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from foldcheck.dialects import ConstantOp, Op
from foldcheck.downstream.targets import ops_named
from foldcheck.engines import make_engine
from foldcheck.engines.embedded.op_classes import fold_of, patterns_of
from foldcheck.engines.user_modules import load_module
from foldcheck.errors import FoldcheckError
from foldcheck.protocol.engine import Engine
from foldcheck.semantics import registry
from foldcheck.strategies.mentions import Mentions

Subject = type[Op] | ModuleType | str | os.PathLike[str] | Sequence["Subject"]
_OP_NAME = re.compile(r"\w+(\.\w+)+")


def of_xdsl(subject: object) -> list[Any]:
    """The xDSL dialects and op classes in `subject`, unless it has op classes of foldcheck's."""
    if isinstance(subject, str | os.PathLike) and (path := os.fspath(subject)).endswith(".py"):
        subject = load_module(path)
    members = list(vars(subject).values()) if isinstance(subject, ModuleType) else subject
    kinds = [
        member if isinstance(member, type) else type(member)
        for member in (members if isinstance(members, list | tuple) else [members])
    ]
    if any(issubclass(k, Op) and k.name and not issubclass(k, ConstantOp) for k in kinds):
        return []
    if not any(base.__module__.startswith("xdsl.") for kind in kinds for base in kind.__mro__):
        return []
    from foldcheck.engines.xdsl.dialects import subjects_in

    return subjects_in(subject)


def op_classes(subject: object) -> list[type[Op]]:
    if isinstance(subject, type) and issubclass(subject, Op):
        return [subject] if subject.name else []
    if isinstance(subject, str | os.PathLike):
        return ops_named(os.fspath(subject))
    if isinstance(subject, ModuleType):
        members = [m for m in vars(subject).values() if isinstance(m, type) and issubclass(m, Op)]
        named = [op for op in members if "name" in vars(op) and op.name]
        # A package of built-in ops loads its modules through the registry.
        dialect = subject.__name__.removeprefix("foldcheck.dialects.")
        return _users(named) or named or registry.all_ops(dialect)
    if isinstance(subject, list | tuple):
        return list(dict.fromkeys(op for item in subject for op in op_classes(item)))
    raise FoldcheckError(
        f"cannot verify {subject!r}; give op classes of one kind, foldcheck's or xDSL's, "
        "or a dialect's name or module"
    )


def _users(ops: Sequence[type[Op]]) -> list[type[Op]]:
    return [op for op in ops if not registry.is_built_in(op)]


@contextmanager
def declared(ops: Sequence[type[Op]]) -> Iterator[None]:
    """Makes each name mean the given class, though a later class may have taken it."""
    if len({op.name for op in ops}) < len(ops):
        raise FoldcheckError("two of the op classes have the same name; verify them one at a time")
    shadowed = [registry.lookup(op.name) for op in ops]
    try:
        for op in ops:
            registry.register(op)
        yield
    finally:
        for op in filter(None, shadowed):
            registry.register(op)


def engine_for(ops: Sequence[type[Op]], spec: str | None) -> Engine:
    """Only the embedded engine runs Python folds, so `FOLDCHECK_ENGINE` does not apply to them."""
    own = _users(ops)
    if spec is None and any(fold_of(op) or patterns_of(op) for op in own):
        spec = "embedded"
    return make_engine(spec).with_op_classes(own)


def family_of(ops: Sequence[type[Op]], more: Sequence[type[Op]], engine: Engine) -> list[type[Op]]:
    """The ops that the engine knows, of those that are verified and those that may feed them."""
    dialects = sorted({op.name.partition(".")[0] for op in ops})
    siblings = [op for dialect in dialects for op in registry.all_ops(dialect) if op.meaning]
    family = {op.name: op for op in (*siblings, *more, *ops)}
    known = engine.known_ops(list(family))
    return [op for op in family.values() if op.name in known]


def mentioned_ops(mentions: Mentions, family: Sequence[type[Op]], engine: Engine) -> list[type[Op]]:
    """The ops of other dialects that a rule names, and so may look for among its producers."""
    own = {op.name for op in family}
    names = [word for word in mentions.words if _OP_NAME.fullmatch(word) and word not in own]
    ops = [op for op in map(registry.lookup, names) if op and op.meaning and op.operand_fields]
    known = engine.known_ops([op.name for op in ops]) if ops else set()
    return [op for op in ops if op.name in known]


def files_of(ops: Sequence[type[Op]]) -> list[str]:
    modules = {sys.modules.get(op.__module__) for op in _users(ops)}
    files = {inspect.getsourcefile(m) for m in modules if m and hasattr(m, "__file__")}
    return list(filter(None, files))
