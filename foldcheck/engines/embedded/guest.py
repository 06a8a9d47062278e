"""Someone else's engine, or implementation of the fold protocol, written in Python."""

import pkgutil
import runpy
from collections.abc import Sequence

from foldcheck.errors import FoldcheckError
from foldcheck.ir import Program
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.protocol.fold_engine import FoldEngine


class GuestEngine(Engine):
    """It has no ops of its own: only scripted ones run on `folder`."""

    version = pipeline = ""

    def __init__(self, folder: FoldEngine, name: str | None = None) -> None:
        self.folder = folder
        self.name = name or f"{type(folder).__module__}:{type(folder).__qualname__}"

    def known_ops(self, names: Sequence[str]) -> set[str]:
        return set()

    def fold(self, programs: Sequence[Program]) -> list[Program | Failure]:
        raise FoldcheckError(f"{self.name} folds only scripted ops; run `foldcheck protocol` on it")


def guest_engine(spec: str) -> Engine:
    """From `file.py:Class` or `my.module:Class`, an `Engine` or a `FoldEngine`."""
    source, _, name = spec.rpartition(":")
    try:
        found = (
            runpy.run_path(source)[name] if source.endswith(".py") else pkgutil.resolve_name(spec)
        )
        folder = found()
    except (Exception, SystemExit) as error:
        raise FoldcheckError(
            f"cannot load the engine {spec}: {type(error).__name__}: {error}; "
            "name a subclass of foldcheck.FoldEngine as FILE.py:CLASS or MODULE:CLASS"
        ) from None
    if isinstance(folder, Engine):
        folder.name = spec
        return folder
    if not isinstance(folder, FoldEngine):
        raise FoldcheckError(
            f"{spec} is no fold engine; derive it from foldcheck.FoldEngine or Engine"
        )
    return GuestEngine(folder, spec)
