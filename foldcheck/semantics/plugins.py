"""Dialects that installed packages offer, each through an entry point with the dialect's name."""

from functools import cache
from typing import TYPE_CHECKING

from foldcheck.errors import FoldcheckError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "foldcheck.dialects"


@cache
def _entry_points() -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=GROUP)}


def load_plugin(dialect: str) -> None:
    """Imports the module that declares `dialect`, if a package offers one."""
    point = _entry_points().get(dialect)
    try:
        if point:
            point.load()
    except Exception as error:
        raise FoldcheckError(
            f"the installed dialect {dialect} ({point and point.value}) raised "
            f"{type(error).__name__}: {error}; mend or uninstall its package"
        ) from error
