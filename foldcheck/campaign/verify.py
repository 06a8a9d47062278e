"""How `verify` searches one op: a sweep of its operands, Hypothesis, then seeded programs."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, cycle, islice
from random import Random
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase
from hypothesis.errors import Unsatisfiable

from foldcheck.campaign.learning import changes
from foldcheck.campaign.results import Tally
from foldcheck.campaign.traits import computing_ops
from foldcheck.campaign.trials import INTERNAL_ERROR, Bench, Trial
from foldcheck.dialects import Discard, Op
from foldcheck.engines.embedded import EmbeddedEngine
from foldcheck.ir import Program
from foldcheck.protocol.verdicts import Verdict
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.hypothesis_driver import drawn
from foldcheck.strategies.mentions import Number, with_numbers
from foldcheck.strategies.operand_mixes import OperandSweep

_BATCH = 250
_SEEDED_PER_EXAMPLE = 5
_SEEDED_FOR_IDLE_RULES = (750, 5000)
"""On another engine, and on the embedded one, which is faster and knows that the rule exists."""


class _Found(Exception):
    """Tells Hypothesis to keep the example in its database."""


class OpSearch:
    """It ends at the first finding, which is then in `hit`.

    `fired` counts the rewrites by each of the op's rules. `obstacle` is why some rewrite of the op
    alone could not be judged, or some program was refused.
    """

    def __init__(
        self, op_class: type[Op], producers: Sequence[type[Op]], bench: Bench, seed: int
    ) -> None:
        self.op_class = op_class
        self.bench = bench
        self.seed = seed
        self.grammar = Grammar.for_engine([op_class], bench.engine, producers)
        self.tally = Tally()
        self.hit: Trial | None = None
        self.obstacle = ""
        engine = self._embedded = bench.engine if isinstance(bench.engine, EmbeddedEngine) else None
        rules = engine.rulebook[op_class.name].names if engine else ["rewrites"]
        self.fired = Counter(dict.fromkeys(rules, 0))

    @property
    def idle_rules(self) -> list[str]:
        return [rule for rule, times in self.fired.items() if not times]

    @property
    def is_idle(self) -> bool:
        return not self.hit and not self.fired.total()

    def run(self, examples: int | None, deadline: float, numbers: Sequence[Number]) -> None:
        """Goes on until `deadline`, a `time.time()`, and for a while if a rule is still idle.

        `numbers` are those that the op's rules mention.
        """
        sweep = OperandSweep(self.op_class, self.grammar, self.seed)
        self._try(chain(sweep.mixes(), sweep.at(numbers)))
        examples = examples or hypothesis.settings().max_examples
        if self._embedded:
            self._try(sweep.widths(examples))
        # xDSL would take most of a second over these, and its rules show their `numbers`.
        if self.bench.engine.name != "xdsl":
            self._try(sweep.every_byte())
        if not self.hit:
            self._run_hypothesis(examples)
        seeded = self._seeded()
        self._try(islice(seeded, _SEEDED_PER_EXAMPLE * examples))
        if numbers:
            draw, chains = SeededDraw(self.seed), filter(None, islice(seeded, 2 * examples))
            self._try(with_numbers(program, numbers, draw) for program in chains)
        for extra in count(0, _BATCH):
            patient = self.idle_rules and extra < _SEEDED_FOR_IDLE_RULES[bool(self._embedded)]
            if self.hit or not (patient or time.time() < deadline):
                return
            self._try(islice(seeded, _BATCH))

    def _seeded(self) -> Iterator[Program | None]:
        """Every other one is a chain of the op alone, which producers would crowd out."""
        random = Random(self.seed)
        alone = Grammar.for_engine([self.op_class], self.bench.engine)
        for grammar in cycle((alone, self.grammar)):
            try:
                yield grammar.program(SeededDraw(random.getrandbits(64)))
            except Discard:
                yield None

    def _run_hypothesis(self, examples: int) -> None:
        profile, waiting = hypothesis.settings(), list[Program]()

        @hypothesis.settings(
            max_examples=examples,
            deadline=None,
            suppress_health_check=list(HealthCheck),
            report_multiple_bugs=False,
            # The reducer shrinks further and sooner, since it edits the IR itself.
            phases=[phase for phase in profile.phases if phase in (Phase.reuse, Phase.generate)],
        )
        @hypothesis.given(drawn(self.grammar.program))
        def test(program: Program) -> None:
            if not self._embedded:
                # Starting such an engine costs as much as a thousand programs.
                waiting.append(program)
            elif self._try([program]):
                raise _Found

        # `hypothesis.seed` would turn the example database off, and one key would serve all ops.
        internals: Any = test
        internals._hypothesis_internal_use_seed = self.seed
        internals.hypothesis.inner_test._hypothesis_internal_add_digest = (
            self.op_class.name.encode()
        )
        try:
            test()
        except Unsatisfiable:
            pass
        except Exception:
            if not self.hit:
                raise
        self._try(waiting)

    def _try(self, programs: Iterable[Program | None]) -> bool:
        """Whether there is a finding. `None` stands for draws that led to no program."""
        pending = filter(None, programs)
        while not self.hit and (batch := list(islice(pending, _BATCH))):
            if self._embedded:
                self._embedded.rulebook.applied.clear()
            trials = self.bench.run(batch)
            if self._embedded:
                for rule in self.fired:
                    self.fired[rule] += self._embedded.rulebook.applied[self.op_class.name, rule]
            for trial in trials:
                self._count(trial)
                if trial.verdict.is_finding:
                    self.hit = trial
                    break
        return self.hit is not None

    def _count(self, trial: Trial) -> None:
        self.tally.count(trial)
        if trial.verdict is Verdict.UNCHANGED:
            return
        ops, name = computing_ops(trial.before), self.op_class.name
        if not self._embedded and trial.after:
            self.fired["rewrites"] += name in changes(ops, trial.after)[0]
        alone = all(op.name == name for op in ops)
        if alone and not trial.verdict.is_judged and INTERNAL_ERROR not in self.obstacle:
            self.obstacle = trial.judgement.reason or ""
