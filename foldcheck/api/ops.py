"""`foldcheck ops`."""

from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.api.options import Path, listed
from foldcheck.downstream.targets import load_dialect, ops_named
from foldcheck.semantics import registry
from foldcheck.strategies.generator import can_generate


class OpSupport(NamedTuple):
    name: str
    can_generate: bool
    can_prove: bool


def ops(dialect: Path | None = None, *, dialects: Path | Sequence[Path] = ()) -> list[OpSupport]:
    """The ops that have a meaning: all of them, or those of one target of `fuzz`."""
    for extra in listed(dialects):
        load_dialect(extra)
    classes = ops_named(listed(dialect)[0]) if dialect else registry.all_ops()
    return sorted(OpSupport(op.name, can_generate(op), op.can_prove) for op in classes)
