"""How `verify` searches one op: a sweep of its operands, random programs, then a guided search."""

import json
import time
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, cycle, filterfalse, islice
from random import Random
from typing import Self

import hypothesis

from foldcheck.campaign.learning import changes
from foldcheck.campaign.loop import Plan
from foldcheck.campaign.results import Tally
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.campaign.triage import Hit, Memory, TriagedHit
from foldcheck.campaign.verify_guide import Guide, Points
from foldcheck.dialects import Discard, Op
from foldcheck.engines.rule_paths import Call, Recorder
from foldcheck.findings.causes import Cause
from foldcheck.findings.features import computing_ops
from foldcheck.findings.trials import Harness, Trial
from foldcheck.ir import Program, ShapedType
from foldcheck.protocol.engine import Capability
from foldcheck.reasons import Ground
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.editor import Kit
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.hypothesis_driver import sample
from foldcheck.strategies.mentions import Mentions
from foldcheck.strategies.neighbours import emptied
from foldcheck.strategies.operand_mixes import OperandSweep
from foldcheck.strategies.vacuity import poisoned
from foldcheck.verdicts import Judgement, Verdict

_Batches = Iterator[Sequence[Program]]

_BATCH = 250
_GUIDED_BATCH = 100
_SHRINKING_SECONDS = 20
_SEEDED_PER_EXAMPLE = 2
_WORK_PER_EXAMPLE = 60
"""Of the guided search. Its order depends on the seed alone, and so does its end in most runs."""
_USUAL_WORK = 100 * _WORK_PER_EXAMPLE
_SECONDS, _LEAST_GUIDED_SECONDS = 2.1, 1.0
"""Of the processor, for the usual work. They end the search of an op whose verdicts are dear."""
_WORK_OF_A_VERDICT, _WORK_OF_SHRINKING = 2, 50
"""Beside 1 for making and folding a program."""
_SHARE_IF_DONE, _SHARE_IF_BLIND, _SHARE_IF_SLOW, _SHARE_IF_UNCHECKED = 0.25, 0.4, 0.1, 3
_SHARE_FOR_NEWS = 0.18
_LEAST_WORK = 500
_SEEDED_FOR_IDLE_RULES = (750, 5000)
"""Where the engine does not name its rules, and where it does, so that the rule surely exists."""
_SHRUNK_ALIKE = 2
_NO_OBSTACLE = Judgement(Verdict.UNSUPPORTED)


def _may_be_empty(instance: Program) -> bool:
    types = (*instance.type.inputs, *instance.type.results)
    return any(isinstance(t, ShapedType) and (not t.is_static or 0 in t.shape) for t in types)


def _names(program: Program) -> set[str]:
    return {op.name for op in computing_ops(program)}


@dataclass(kw_only=True)
class _Batch(Task):
    """It tells `search` of each trial, so it must run in this process."""

    search: "OpSearch"
    programs: Sequence[Program]

    def run(self) -> TaskResult:
        result, search = TaskResult(), self.search
        harness = search.current
        # An engine counts its rules by the call, so each program then needs a call of its own.
        groups = [[p] for p in self.programs] if search.rules_are_named else [self.programs]
        for group in groups:
            harness.engine.take_fired_rules()
            with search.recorder.recording() as calls:
                trials = harness.run(group)
            for trial in trials:
                result.tally.count(trial)
                likeness = search.note(trial, calls)
                if trial.verdict.is_finding:
                    result.triaged_hits.append(self._triaged(trial, likeness))
                if search.hit:
                    return result
        return result

    def _triaged(self, hit: Trial, likeness: Hashable) -> TriagedHit:
        """A hit is not shrunk once others like it have led to a cause that ends no search."""
        causes = self.search.passed_over.setdefault(likeness, [])
        if len(causes) >= _SHRUNK_ALIKE:
            self.search.hit = None
            return TriagedHit(causes[-1])
        (triaged,) = self.shrunk(hit, time.time() + _SHRINKING_SECONDS)
        causes.append(triaged.cause)
        self.search.learn(triaged)
        return triaged

    def shrunk(self, hit: Trial, deadline: float) -> list[TriagedHit]:
        op = self.search.op_class
        (triaged,) = replace(self, deadline=deadline).settle(self.search.current, [Hit(hit)])
        if triaged.finding and ("<locals>" in op.__qualname__ or "name" not in vars(op)):
            again = f"verify({op.__name__}, seed={self.search.seed})"
            triaged.finding.notes.append(
                f"replay cannot load this class from its file; run {again}"
            )
        return [triaged]

    def abandoned(self, why: str) -> TaskResult:
        return TaskResult(Tally(lost=Counter({why: len(self.programs)})))


class OpSearch(Plan):
    """It ends at the op's first new finding, which is then in `hit`, or at a batch that is lost.

    Where the engine can, it runs the rules of this op alone, and those of all only in the end.
    `fired` counts the rewrites by each of the op's rules, and `judged` holds the rules of which one
    got a verdict. `vacuous` counts the proofs that hold since the input is always undefined.
    `obstacle` is why some rewrite of the op alone could not be judged, or some program was refused.
    """

    def __init__(
        self,
        op_class: type[Op],
        producers: Sequence[type[Op]],
        harness: Harness,
        seed: int,
        mentions: Mentions,
    ) -> None:
        self.op_class = op_class
        self.harness = harness
        self.alone = self.current = harness._replace(
            engine=harness.engine.with_rules_of(op_class.name)
        )
        self.seed = seed
        self.mentions = mentions
        self.grammar = Grammar.for_engine([op_class], harness.engine, producers)
        self.kit = Kit(op_class, producers, self.grammar, mentions)
        self.recorder = Recorder()
        self.guide = Guide(self.kit, self.recorder.forks, seed)
        self.passed_over: dict[Hashable, list[Cause]] = {}
        self.tally = Tally()
        self.hit: Trial | None = None
        self.obstacle = _NO_OBSTACLE
        self.rules_are_named = Capability.NAMED_RULES in harness.engine.capabilities
        rules = harness.engine.rules_of(op_class.name) if self.rules_are_named else ["rewrites"]
        self.fired = Counter(dict.fromkeys(rules, 0))
        self.judged: set[str] = set()
        self.vacuous = 0
        self._work, self._began = 0, 0.0
        self._seen: set[int] = set()
        self._avoided: list[set[str]] = []
        self._memory = Memory()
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
        self, examples: int | None, deadline: float, seeds: Sequence[Program], memory: Memory
    ) -> Self:
        """It goes on until `deadline`, a `time.time()`, and for a while if a rule is unchecked.

        `seeds` are the user's programs, which come first.
        """
        self._memory, self._began = memory, time.process_time()
        batches = enumerate(self._batches(examples, deadline, seeds))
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

    def _batches(self, examples: int | None, deadline: float, seeds: Sequence[Program]) -> _Batches:
        """Each is asked for only once the one before has been judged."""
        yield from self._batched(seed.clone() for seed in seeds)
        sweep = OperandSweep(self.op_class, self.grammar, self.seed)
        self._instances = sweep.instances
        yield from self._batched(chain(sweep.mixes(), sweep.at(self.mentions.numbers)))
        yield from self._batched(self._with_empty_operands())
        examples = examples or hypothesis.settings().max_examples
        if self.rules_are_named:
            yield from self._batched(sweep.widths(examples))
        if not self.harness.engine.is_slow:
            yield from self._batched(sweep.every_byte())
        if not self.hit:
            yield from self._from_hypothesis(examples)
        seeded = self._seeded()
        yield from self._batched(islice(seeded, _SEEDED_PER_EXAMPLE * examples))
        yield from self._guided(_WORK_PER_EXAMPLE * examples)
        for _ in range(0, _SEEDED_FOR_IDLE_RULES[self.rules_are_named], _BATCH):
            if self.idle_rules or self.unjudged_rules:
                yield from self._batched(islice(seeded, _BATCH))
        if self.alone.engine is not self.harness.engine:
            yield from self._together(islice(seeded, _SEEDED_PER_EXAMPLE * examples))
        while not self.hit and time.time() < deadline:
            yield from self._batched(self.guide.propose(_BATCH))
            yield from self._together(islice(seeded, _BATCH // 2))

    def _guided(self, work: int) -> _Batches:
        start, count = self._work, _GUIDED_BATCH if self.rules_are_named else _BATCH
        scale, now = max(1, work / _USUAL_WORK), time.process_time()
        limit = max(self._began + scale * _SECONDS, now + scale * _LEAST_GUIDED_SECONDS)
        discoveries, latest = self.guide.discoveries, limit + _SECONDS * _SHARE_FOR_NEWS
        while not self.hit:
            if discoveries < self.guide.discoveries:
                # What was reached late has yet to be swept.
                discoveries = self.guide.discoveries
                start = max(start, self._work - int(self._allowance(work) * (1 - _SHARE_FOR_NEWS)))
                wanted = time.process_time() + _SECONDS * _SHARE_FOR_NEWS
                limit = max(limit, min(wanted, latest))
            if self.idle_rules or self.unjudged_rules:
                latest = max(latest, time.process_time() + _SECONDS * _SHARE_FOR_NEWS)
            elif time.process_time() > limit:
                return
            if self._work - start >= self._allowance(work):
                return
            programs = self.guide.propose(count)
            # Draws that lead nowhere, or to an old program, take time too.
            self._work += max(len(programs), count) // 3
            yield from self._batched(programs)

    def _allowance(self, work: int) -> float:
        if not self.recorder.codes:
            # With no code to follow, a little work would only find what the other steps have.
            work = int(work * (_SHARE_IF_SLOW if self.harness.engine.is_slow else _SHARE_IF_BLIND))
            return work if work >= _LEAST_WORK else 0
        if self.idle_rules or self.unjudged_rules:
            return max(_SHARE_IF_UNCHECKED * work, _LEAST_WORK)
        return work * (_SHARE_IF_DONE if self.guide.is_done and not self.guide.open_forks else 1)

    def _together(self, programs: Iterable[Program | None]) -> _Batches:
        """Rules that are right alone may still undo each other for ever."""
        self.current = self.harness
        yield from self._batched(programs)
        self.current = self.current if self.hit else self.alone

    def _with_empty_operands(self) -> Iterator[Program]:
        """An op whose meaning cannot take an empty variadic operand is never given one."""
        for name in sorted(self.kit.free):
            cls = self.kit.classes[name]
            if cls.has_only_single_operands:
                continue
            programs = list(emptied(Kit(cls, (), self.grammar, Mentions()), SeededDraw(self.seed)))
            probes = (self.harness.trial(program, poisoned(program, ())) for program in programs)
            if cls.meaning and any(probe.verdict is Verdict.UNSUPPORTED for probe in probes):
                self.kit.never_empty.add(name)
            elif cls is self.op_class:
                yield from programs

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
        pending = filter(self._is_wanted, filter(None, programs))
        while not self.hit and (batch := list(islice(pending, _BATCH))):
            yield batch

    def _is_wanted(self, program: Program) -> bool:
        """Whether it is new, and free of the other ops that are known to be at fault."""
        names = _names(program) if self._avoided else set()
        key = hash((str(program), self.current is self.alone))
        if key in self._seen or any(ops <= names for ops in self._avoided):
            program.dismantle()
            return False
        self._seen.add(key)
        return True

    def learn(self, triaged: TriagedHit) -> None:
        """The search goes on past a cause that is known, or that needs none of this op."""
        self._memory.learn(triaged)
        self._work += _WORK_OF_SHRINKING
        ops = set(triaged.cause.ops)
        if is_foreign := bool(ops) and self.op_class.name not in ops:
            self._avoided.append(ops)
        if is_foreign or not triaged.finding:
            self.hit = None

    def note(self, trial: Trial, calls: Sequence[Call]) -> Hashable:
        """`calls` are those of Python rules. For a hit, it gives what others like it share."""
        self.hit = trial if trial.verdict.is_finding else None
        rules = self._rules_in(trial)
        self._count(trial, rules)
        ways = self._ways_of(trial, calls, bool(rules))
        guides = self.current is self.alone and trial.verdict is not Verdict.REJECTED
        is_kept = guides and self.guide.observe(trial.before, ways)
        if not self.hit:
            if not is_kept:
                trial.dismantle_if_passed()
            return None
        fired = frozenset(way for way, fires in ways.items() if fires)
        return trial.fault, frozenset(_names(trial.before)), fired

    def _ways_of(self, trial: Trial, calls: Sequence[Call], fired: bool) -> dict[Points, bool]:
        if calls:
            return {call.points: fired and call.answered for call in calls}
        if not (fired and trial.after):
            return {frozenset(): False}
        _, rewrites = changes(computing_ops(trial.before), trial.after)
        return {frozenset([rewrite]): True for rewrite in rewrites}

    def _count(self, trial: Trial, rules: Counter[str]) -> None:
        name = self.op_class.name
        self._work += 1
        self.fired.update(rules)
        if trial.verdict is Verdict.UNCHANGED:
            return
        self._work += _WORK_OF_A_VERDICT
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
            applied = self.current.engine.take_fired_rules()
            return +Counter({rule: applied[name, rule] for rule in self.fired})
        if trial.after is None or trial.verdict is Verdict.UNCHANGED:
            return Counter()
        return +Counter(rewrites=int(name in changes(computing_ops(trial.before), trial.after)[0]))
