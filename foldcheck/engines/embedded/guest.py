"""Someone else's engine, or implementation of the fold protocol, written in Python."""

from collections.abc import Sequence

from foldcheck.engines.user_modules import load_module, split_member
from foldcheck.errors import FoldcheckError, suggestion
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
        raise self._refusal()

    def fold(self, programs: Sequence[Program]) -> list[Program | Failure]:
        raise self._refusal()

    def _refusal(self) -> FoldcheckError:
        return FoldcheckError(
            f"{self.name} folds only scripted ops; run `foldcheck protocol` on it"
        )


def guest_engine(spec: str) -> Engine:
    """From `file.py:Class` or `my.module:Class`, an `Engine` or a `FoldEngine`."""
    source, name = split_member(spec)
    members = vars(load_module(source))
    try:
        made = members[name]() if name in members else None
    except (Exception, SystemExit) as error:
        raise FoldcheckError(
            f"cannot make the engine {spec}: {type(error).__name__}: {error}; "
            "it must take no argument, and have each abstract method"
        ) from None
    if isinstance(made, FoldEngine):
        return GuestEngine(made, spec)
    if not isinstance(made, Engine):
        kinds = {key: kind for key, kind in members.items() if isinstance(kind, type)}
        engines = [key for key, kind in kinds.items() if issubclass(kind, Engine | FoldEngine)]
        hint = suggestion(name, engines) or "; derive it from foldcheck.FoldEngine or Engine"
        raise FoldcheckError(f"{spec} is no fold engine{hint}")
    made.name = spec
    return made
