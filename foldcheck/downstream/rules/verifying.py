"""Asks a binary's verifier about the IR that rules match and build."""

from collections.abc import Iterable

from foldcheck.engines.opt.engine import OptEngine
from foldcheck.ir import Program
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Verdict


class Verifier:
    """With no binary it refuses nothing, and the ops' signatures have the last word."""

    def __init__(self, engine: OptEngine | None) -> None:
        self._engine = engine
        self._refusals: dict[str, str | None] = {}

    @property
    def is_ahead(self) -> bool:
        return bool(self._engine and self._engine.is_ahead)

    def knows(self, op: str) -> bool:
        return bool(self._engine and self._engine.known_ops([op]))

    def expect(self, programs: Iterable[Program]) -> None:
        """One start of the binary answers for them all."""
        new = {text: x for x in programs if (text := str(x)) not in self._refusals}
        if self._engine and new:
            for text, answer in zip(new, self._engine.fold_with([*new.values()], ()), strict=True):
                self._refusals[text] = None
                if isinstance(answer, Failure) and answer.verdict is not Verdict.UNSUPPORTED:
                    self._refusals[text] = answer.message

    def refusal(self, program: Program) -> str | None:
        if (text := str(program)) not in self._refusals:
            self.expect([program])
        return self._refusals.get(text)
