"""Finds an op's declaration by its name. A built-in dialect loads when it is first asked for."""

from functools import cache
from importlib import import_module
from pathlib import Path

from foldcheck.ir import Operation
from foldcheck.semantics.op import Op, built_in, declared_by_users
from foldcheck.semantics.op import is_built_in as is_built_in
from foldcheck.semantics.op import register as register

_FOLDER = Path(__file__).parents[1] / "dialects"
_NOT_DIALECTS = ("runtime", "__pycache__")

_internal: dict[str, type[Op]] = {}


def internal(op: type[Op]) -> type[Op]:
    """Declares an op that only foldcheck puts in a program, and that is in no list of ops."""
    _internal[op.name] = op
    return op


@cache
def dialect_names() -> tuple[str, ...]:
    """The built-in dialects. Each is a folder here, and every module in it is loaded."""
    folders = [path.parent.name for path in _FOLDER.glob("*/__init__.py")]
    return tuple(sorted(name for name in folders if name not in _NOT_DIALECTS))


@cache
def _load(dialect: str) -> None:
    if dialect in dialect_names():
        for path in sorted((_FOLDER / dialect).glob("[!_]*.py")):
            import_module(f"foldcheck.dialects.{dialect}.{path.stem}")
    elif not any(name.startswith(f"{dialect}.") for name in declared_by_users):
        from foldcheck.semantics.plugins import load_plugin

        load_plugin(dialect)


def lookup(name: str) -> type[Op] | None:
    """The built-in declaration, else the latest of a user's."""
    if found := built_in.get(name) or _internal.get(name):
        return found
    _load(name.partition(".")[0])
    return built_in.get(name) or declared_by_users.get(name)


def has_implied_body(op: Operation) -> bool:
    """Whether the op's name stands for its body, as that of `linalg.add` does."""
    return bool(op.regions and (found := lookup(op.name)) and found.body_is_implied)


def all_ops(dialect: str | None = None) -> list[type[Op]]:
    """Every declared op, or those of one dialect, by name."""
    for name in dialect_names() if dialect is None else (dialect,):
        _load(name)
    ops, prefix = declared_by_users | built_in, "" if dialect is None else f"{dialect}."
    return [ops[name] for name in sorted([name for name in ops if name.startswith(prefix)])]


@cache
def upcoming_attributes(name: str) -> frozenset[str]:
    fields = op.attribute_fields if (op := lookup(name)) else ()
    return frozenset(field.name for field in fields if field.is_upcoming)
