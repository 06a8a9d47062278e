"""The engine's word on which ops are pure, asked for a whole batch of programs at once."""

from collections.abc import Hashable, Sequence

from foldcheck.ir import Operation, Program
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.semantics import registry
from foldcheck.semantics.uninterpreted import may_be_pure, signature

_MAX_KEPT = 50_000


class Purity:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._answers: dict[Hashable, bool] = {}
        self._batch: Sequence[tuple[Program | None, Program | Failure]] = ()

    def expect(self, pairs: Sequence[tuple[Program | None, Program | Failure]]) -> None:
        """Most batches raise no question, so they are only looked at when one does."""
        self._batch = pairs

    def is_pure(self, op: Operation) -> bool:
        if (key := signature(op)) not in self._answers:
            programs = [side for pair in self._batch for side in pair if isinstance(side, Program)]
            ops = [each for program in programs for each in program.function.walk()]
            unknown = [each for each in ops if not registry.lookup(each.name) and may_be_pure(each)]
            asked = {signature(each): each for each in (*unknown, op)}
            self._batch = ()
            if len(self._answers) > _MAX_KEPT:
                self._answers.clear()
            asked = {new: each for new, each in asked.items() if new not in self._answers}
            answers = self._engine.are_pure(list(asked.values()))
            self._answers.update(zip(asked, answers, strict=True))
        return self._answers[key]
