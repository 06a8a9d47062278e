"""Finds an op's declaration by its name. A built-in dialect loads when it is first asked for."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from foldcheck.ir import Operation

if TYPE_CHECKING:
    from foldcheck.semantics.op import Op

_FOLDER = Path(__file__).parents[1] / "dialects"
_NOT_DIALECTS = ("runtime", "__pycache__")
_built_in: dict[str, "type[Op]"] = {}
_declared_by_users: dict[str, "type[Op]"] = {}


def is_built_in(op: "type[Op]") -> bool:
    return op.__module__.startswith("foldcheck.dialects.")


def register(op: "type[Op]") -> None:
    (_built_in if is_built_in(op) else _declared_by_users)[op.name] = op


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
    elif not any(name.startswith(f"{dialect}.") for name in _declared_by_users):
        from foldcheck.semantics.plugins import load_offered

        load_offered(dialect)


def lookup(name: str) -> "type[Op] | None":
    """The built-in declaration, else the latest of a user's."""
    if found := _built_in.get(name):
        return found
    _load(name.partition(".")[0])
    return _built_in.get(name) or _declared_by_users.get(name)


def has_implied_body(op: Operation) -> bool:
    """Whether the op's name stands for its body, as that of `linalg.add` does."""
    return bool(op.regions and (found := lookup(op.name)) and found.body_is_implied)


def all_ops(dialect: str | None = None) -> "list[type[Op]]":
    """Every declared op, or those of one dialect, by name."""
    for name in dialect_names() if dialect is None else (dialect,):
        _load(name)
    ops = _declared_by_users | _built_in
    return [ops[name] for name in sorted(ops) if dialect in (None, name.partition(".")[0])]
