"""How `verify` searches one op: a sweep of its operands, Hypothesis, then seeded programs."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count, cycle, filterfalse, islice
from random import Random
from typing import Self

import hypothesis

from foldcheck.campaign.learning import changes
from foldcheck.campaign.loop import Plan
from foldcheck.campaign.results import Tally
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.campaign.triage import Hit, Memory, TriagedHit
from foldcheck.dialects import Discard, Op
from foldcheck.findings.features import computing_ops
from foldcheck.findings.trials import Harness, Trial
from foldcheck.ir import Program, ShapedType
from foldcheck.protocol.engine import Capability
from foldcheck.reasons import Ground
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.hypothesis_driver import sample
from foldcheck.strategies.mentions import Number
from foldcheck.strategies.mutations import with_numbers
from foldcheck.strategies.operand_mixes import OperandSweep
from foldcheck.strategies.vacuity import poisoned
from foldcheck.verdicts import Judgement, Verdict

_Batches = Iterator[Sequence[Program]]

_BATCH = 250
_SHRINKING_SECONDS = 20
_SEEDED_PER_EXAMPLE = 5
_SEEDED_FOR_IDLE_RULES = (750, 5000)
"""Where the engine does not name its rules, and where it does, so that the rule surely exists."""
_NO_OBSTACLE = Judgement(Verdict.UNSUPPORTED)


def _may_be_empty(instance: Program) -> bool:
    types = (*instance.type.inputs, *instance.type.results)
    return any(isinstance(t, ShapedType) and (not t.is_static or 0 in t.shape) for t in types)


@dataclass(kw_only=True)
class _Batch(Task):
    """It tells `search` of each trial, so it must run in this process."""

    search: "OpSearch"
    programs: Sequence[Program]

    def run(self) -> TaskResult:
        result, harness = TaskResult(), self.search.harness
        # An engine counts its rules by the call, so each program then needs a call of its own.
        groups = [[p] for p in self.programs] if self.search.rules_are_named else [self.programs]
        harness.engine.take_fired_rules()
        for trial in chain.from_iterable(map(harness.run, groups)):
            result.tally.count(trial)
            self.search.note(trial)
            if trial.verdict.is_finding:
                result.triaged_hits = self.shrunk(trial, time.time() + _SHRINKING_SECONDS)
                break
        return result

    def shrunk(self, hit: Trial, deadline: float) -> list[TriagedHit]:
        op = self.search.op_class
        (triaged,) = replace(self, deadline=deadline).settle(self.search.harness, [Hit(hit)])
        if triaged.finding and ("<locals>" in op.__qualname__ or "name" not in vars(op)):
            again = f"verify({op.__name__}, seed={self.search.seed})"
            triaged.finding.notes.append(
                f"replay cannot load this class from its file; run {again}"
            )
        return [triaged]

    def abandoned(self, why: str) -> TaskResult:
        return TaskResult(Tally(lost=Counter({why: len(self.programs)})))


class OpSearch(Plan):
    """It ends at the first finding, which is then in `hit`, or at a batch that is wholly lost.

    `fired` counts the rewrites by each of the op's rules, and `judged` holds the rules of which one
    got a verdict. `vacuous` counts the proofs that hold since the input is always undefined.
    `obstacle` is why some rewrite of the op alone could not be judged, or some program was refused.
    """

    def __init__(
        self, op_class: type[Op], producers: Sequence[type[Op]], harness: Harness, seed: int
    ) -> None:
        self.op_class = op_class
        self.harness = harness
        self.seed = seed
        self.grammar = Grammar.for_engine([op_class], harness.engine, producers)
        self.tally = Tally()
        self.hit: Trial | None = None
        self.obstacle = _NO_OBSTACLE
        self.rules_are_named = Capability.NAMED_RULES in harness.engine.capabilities
        rules = harness.engine.rules_of(op_class.name) if self.rules_are_named else ["rewrites"]
        self.fired = Counter(dict.fromkeys(rules, 0))
        self.judged: set[str] = set()
        self.vacuous = 0
        self._instances: Sequence[Program] = ()
        self._tasks: Iterator[_Batch] = iter(())
        self._running: _Batch | None = None
        self._has_given_up = False

    @property
    def idle_rules(self) -> list[str]:
        return [rule for rule, times in self.fired.items() if not times]

    @property
    def unjudged_rules(self) -> list[str]:
        fired = +self.fired if self.op_class.meaning else ()
        return [rule for rule in fired if rule not in self.judged]

    @property
    def is_idle(self) -> bool:
        return not self.hit and not self.fired.total()

    def begin(
        self, examples: int | None, deadline: float, numbers: Sequence[Number], memory: Memory
    ) -> Self:
        """It goes on until `deadline`, a `time.time()`, and for a while if a rule is unchecked.

        `numbers` are those that the op's rules mention.
        """
        batches = enumerate(self._batches(examples, deadline, numbers))
        self._tasks = (_Batch(n, Setup(), memory, search=self, programs=b) for n, b in batches)
        return self

    def next_task(self) -> Task | None:
        self._running = None if self._has_given_up else next(self._tasks, None)
        return self._running

    def absorb(self, task: Task, result: TaskResult) -> None:
        self.tally.add(result.tally)
        self._running = None
        self._has_given_up = not result.tally.counts

    def leftovers(self) -> list[TaskResult]:
        if self.hit and self._running:
            return [TaskResult(triaged_hits=self._running.shrunk(self.hit, deadline=0))]
        return []

    def share_done(self) -> float:
        """How long the search will take is not known."""
        return 0.0

    def _batches(
        self, examples: int | None, deadline: float, numbers: Sequence[Number]
    ) -> _Batches:
        """Each is asked for only once the one before has been judged."""
        sweep = OperandSweep(self.op_class, self.grammar, self.seed)
        self._instances = sweep.instances
        yield from self._batched(chain(sweep.mixes(), sweep.at(numbers)))
        examples = examples or hypothesis.settings().max_examples
        if self.rules_are_named:
            yield from self._batched(sweep.widths(examples))
        if not self.harness.engine.is_slow:
            yield from self._batched(sweep.every_byte())
        if not self.hit:
            yield from self._from_hypothesis(examples)
        seeded = self._seeded()
        yield from self._batched(islice(seeded, _SEEDED_PER_EXAMPLE * examples))
        if numbers:
            draw, chains = SeededDraw(self.seed), filter(None, islice(seeded, 2 * examples))
            yield from self._batched(with_numbers(program, numbers, draw) for program in chains)
        for extra in count(0, _BATCH):
            unchecked = self.idle_rules or self.unjudged_rules
            patient = unchecked and extra < _SEEDED_FOR_IDLE_RULES[self.rules_are_named]
            if self.hit or not (patient or time.time() < deadline):
                return
            yield from self._batched(islice(seeded, _BATCH))

    def is_never_defined(self) -> bool:
        """Whether the meaning allows any fold of some result: it is always undefined or poison."""
        probes: dict[int | None, list[tuple[Program, Program]]] = {}
        # An empty tensor has no lane to be undefined in, and would pass for a witness.
        for instance in filterfalse(_may_be_empty, self._instances):
            *ops, end = instance.entry.operations
            for op in [op for op in ops if op.name == self.op_class.name]:
                probes.setdefault(None, []).append((instance, poisoned(instance, ())))
                for number, value in enumerate(op.results):
                    if value in end.operands:
                        spoiled = poisoned(instance, [end.operands.index(value)])
                        probes.setdefault(number, []).append((instance, spoiled))
        return any(map(self._is_never_refuted, probes.values()))

    def _is_never_refuted(self, pairs: Iterable[tuple[Program, Program]]) -> bool:
        verdicts = set()
        for pair in pairs:
            verdicts.add(self.harness.trial(*pair).verdict)
            if Verdict.WRONG in verdicts:
                return False
        return Verdict.PROVED in verdicts

    def _seeded(self) -> Iterator[Program | None]:
        """Every other one is a chain of the op alone, which producers would crowd out."""
        random = Random(self.seed)
        alone = Grammar.for_engine([self.op_class], self.harness.engine)
        for grammar in cycle((alone, self.grammar)):
            try:
                yield grammar.program(SeededDraw(random.getrandbits(64)))
            except Discard:
                yield None

    def _from_hypothesis(self, examples: int) -> _Batches:
        """Keeps the choices of a failing program in the profile's database, under the op's name.

        Hypothesis would not: it turns the database off for a seeded test.
        """
        profile, key = hypothesis.settings(), f"foldcheck.verify {self.op_class.name}".encode()
        database = profile.database
        if database is not None and hypothesis.Phase.reuse in profile.phases:
            for entry in list(database.fetch(key)):
                with suppress(Discard):
                    yield [self.grammar.program(SeededDraw(None, json.loads(entry)))]
                if self.hit:
                    return
                database.delete(key, entry)
        if hypothesis.Phase.generate in profile.phases:
            choices = dict(sample(self.grammar, examples, self.seed))
            yield from self._batched(choices)
            if self.hit and database is not None:
                database.save(key, json.dumps(choices[self.hit.before]).encode())

    def _batched(self, programs: Iterable[Program | None]) -> _Batches:
        """`None` stands for draws that led to no program."""
        pending = filter(None, programs)
        while not self.hit and (batch := list(islice(pending, _BATCH))):
            yield batch

    def note(self, trial: Trial) -> None:
        self.hit = trial if trial.verdict.is_finding else None
        name, rules = self.op_class.name, self._rules_in(trial)
        self.fired.update(rules)
        if trial.verdict is Verdict.UNCHANGED:
            return
        if trial.verdict.is_judged:
            self.judged.update(rules)
            self.vacuous += bool(rules) and trial.judgement.ground is Ground.ALWAYS_UNDEFINED
        elif self.obstacle.ground is not Ground.INTERNAL_ERROR and all(
            op.name == name for op in computing_ops(trial.before)
        ):
            self.obstacle = trial.judgement

    def _rules_in(self, trial: Trial) -> Counter[str]:
        """The op's rules that fired in the latest trial."""
        name = self.op_class.name
        if self.rules_are_named:
            applied = self.harness.engine.take_fired_rules()
            return +Counter({rule: applied[name, rule] for rule in self.fired})
        if trial.after is None or trial.verdict is Verdict.UNCHANGED:
            return Counter()
        return +Counter(rewrites=int(name in changes(computing_ops(trial.before), trial.after)[0]))
