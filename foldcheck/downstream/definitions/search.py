"""Finds valid instances of defined ops, by asking the engine's verifier.

A refusal of a kind that is rare for an op shows a candidate that has passed more checks than most,
so the next ones are varied from it.
"""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from foldcheck.downstream.definitions import pools
from foldcheck.downstream.definitions.candidates import Candidate, Drawer, Vocabulary
from foldcheck.downstream.definitions.model import Definitions, OpDefinition
from foldcheck.engines.text_engine import TextEngine, generalized
from foldcheck.ir import Program
from foldcheck.ir.single_ops import is_literal, the_op
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Verdict

_ROUNDS = (8, 16, 32, 48, 64, 96, 128, 200, 200)
"""How many candidates an op gets in each round."""
_ENOUGH = 32
_FEW = 6
_ROUNDS_IF_FEW = 5
_MAX_DEATHS = 6
_BATCH = 400


@dataclass
class Progress:
    """How far the search for one op has come. `refusal` is the engine's commonest objection."""

    instances: list[Program] = field(default_factory=list)
    rounds: int = 0
    refusal: str = ""

    @classmethod
    def given_up(cls, refusal: str) -> "Progress":
        return cls([], len(_ROUNDS), refusal)

    @property
    def is_done(self) -> bool:
        found = len(self.instances)
        most = _ROUNDS_IF_FEW if found >= _FEW else len(_ROUNDS)
        return found >= _ENOUGH or self.rounds >= most


class _OpSearch:
    def __init__(self, drawer: Drawer, progress: Progress) -> None:
        self.drawer, self.progress = drawer, progress
        self._seen = set(map(str, progress.instances))
        self._tried: set[str] = set()
        self._valid: list[Candidate] = []
        self._refused: dict[str, list[tuple[Candidate, str]]] = {}
        self._deaths: list[str] = []

    def candidates(self) -> list[tuple[Candidate, Program]]:
        random = Random(f"{self.drawer.op.name} {self.progress.rounds}")
        found = []
        for _ in range(_ROUNDS[self.progress.rounds]):
            candidate = self.drawer.draw(random, self._parent(random))
            program = self.drawer.program(candidate)
            if (text := str(program)) not in self._tried:
                self._tried.add(text)
                found.append((candidate, program))
        return found

    def _parent(self, random: Random) -> Candidate | None:
        if self._valid and random.random() < 0.7:
            return random.choice(self._valid)
        if not self._refused or random.random() < 0.3:
            return None
        kinds = [*self._refused.values()]
        (rare,) = random.choices(kinds, [len(some) ** -1.5 for some in kinds])
        return random.choice(rare)[0]

    def note(self, candidate: Candidate, program: Program, answer: Program | Failure) -> None:
        if isinstance(answer, Program):
            self._valid.append(candidate)
            self._keep(answer)
        elif answer.verdict in (Verdict.CRASH, Verdict.HANG):
            # For each way in which the verifier itself dies, one stays for the search to report.
            if answer.key not in self._deaths:
                self._keep(program)
            self._deaths.append(answer.key)
        else:
            reason = answer.message
            kind = generalized(reason) + "".join(re.findall(r"#\d+|'\w+' ", reason)[:1])
            self._refused.setdefault(kind, []).append((candidate, reason))

    def _keep(self, program: Program) -> None:
        if (text := str(program)) not in self._seen:
            self._seen.add(text)
            self.progress.instances.append(program)

    def end_round(self) -> None:
        # Each death costs a process.
        is_costly = len(self._deaths) > _MAX_DEATHS
        self.progress.rounds = len(_ROUNDS) if is_costly else self.progress.rounds + 1
        if self._refused:
            self.progress.refusal = max(self._refused.values(), key=len)[0][1]


def find_instances(
    definitions: Definitions, progress: dict[str, Progress], engine: TextEngine, deadline: float
) -> None:
    """Goes on with each op in `progress`. Every op has one round before any has another."""
    ops = [op for op in definitions.ops if op.name in progress]
    if all(progress[op.name].is_done for op in ops):
        return
    samples = pools.accepted([text for op in ops for text in op.samples], engine)
    terminators = [op.name for op in definitions.ops if op.ends_block and not op.attributes]
    vocabulary = Vocabulary(pools.own_items(definitions.spellings, engine), samples, terminators)
    searches: dict[str, _OpSearch] = {}
    is_first = True
    while pending := [op for op in ops if not progress[op.name].is_done]:
        if time.time() > deadline and not is_first:
            return
        is_first = False
        vocabulary.literals = {}
        for single in (single for op in ops for single in progress[op.name].instances):
            if is_literal(literal := the_op(single)):
                vocabulary.literals.setdefault(literal.result.type, []).append(literal)
        batch = _next_batch(pending, progress)
        for op in batch:
            if op.name not in searches:
                searches[op.name] = _OpSearch(Drawer(op, vocabulary), progress[op.name])
        _run_round([searches[op.name] for op in batch], engine)


def _next_batch(pending: list[OpDefinition], progress: dict[str, Progress]) -> list[OpDefinition]:
    first = min(progress[op.name].rounds for op in pending)
    return [op for op in pending if progress[op.name].rounds == first][: _BATCH // _ROUNDS[first]]


def _run_round(searches: Sequence[_OpSearch], engine: TextEngine) -> None:
    asked = []
    for search in searches:
        if slot := search.drawer.lacking():
            search.progress.rounds = len(_ROUNDS)
            search.progress.refusal = f"nothing that was tried fits {slot.name}"
            search.progress.refusal += f" ({slot.summary})" if slot.summary else ""
        else:
            asked += [(search, *each) for each in search.candidates()]
    answers = engine.fold_with([program for _, _, program in asked], ())
    for (search, candidate, program), answer in zip(asked, answers, strict=True):
        search.note(candidate, program, answer)
    for search in searches:
        search.end_round()
