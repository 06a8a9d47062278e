"""Has the kernel judge each fragment, function by function, and widens those that fail."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property

from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import UNIT, Operation, Program, SymbolAttr, same_structure
from foldcheck.ir.symbols import paths_in
from foldcheck.limits import MAX_STEPS, MAX_TERMS
from foldcheck.oracles.kernel.audit import outside_the_body
from foldcheck.oracles.kernel.verdict import Prover, proved_in_parts
from foldcheck.oracles.local.alignment import Aligner, Match, structure
from foldcheck.oracles.local.fragments import Fragment, needed_by
from foldcheck.oracles.local.gaps import Gap, Gaps
from foldcheck.oracles.local.regions import built_in_instance, is_long_reduction, is_loop
from foldcheck.oracles.prove.decider import Decider
from foldcheck.oracles.prove.solver import NoModel
from foldcheck.semantics.loop_plans import LoopPlan, Method
from foldcheck.semantics.op import Op
from foldcheck.semantics.scenario import Options, Scenario
from foldcheck.semantics.shared_code import SharedCode, SharedOperation
from foldcheck.terms import forget
from foldcheck.verdicts import Judgement

_MANY_OPS = 150
_MANY_CALLS = 8
_FRAGMENT_OPS = 400
_FRAGMENT_SHARE = 10
"""A fragment gets this fraction of the steps and terms of a whole pair."""
_ROUNDS = 5
_INLINED_LEVELS = 2
_DEAR_FAILURES = 2


def is_large(program: Program, options: Options) -> bool:
    """Whether running all of it is likely to cost more than finding what changed."""
    count = calls = 0
    for function in (program.function, *program.symbols.values()):
        for count, op in enumerate(function.walk(), count + 1):  # noqa: B020
            calls += op.name == "func.call"
            if count > _MANY_OPS or calls > _MANY_CALLS:
                return True
            if op.regions and (is_long_reduction(op, options) or _depth_of_loops(op) > 2):
                return True
    return False


def _depth_of_loops(op: Operation) -> int:
    inner = (x for region in op.regions for b in region for x in b.operations if x.regions)
    return is_loop(op) + max(map(_depth_of_loops, inner), default=0)


def _names_in(ops: Sequence[Operation]) -> set[str]:
    return {name for op in ops for path in paths_in(op) for name in path}


def _with_symbols(function: Operation, table: Mapping[str, Operation]) -> Program:
    """Any name in a path counts, since the path may lead through the modules around."""
    symbols, users = dict[str, Operation](), [function]
    for user in users:
        for name in sorted(_names_in([user, *user.walk()]) - symbols.keys()):
            if name in table:
                users.append(symbols.setdefault(name, table[name]))
    return Program(function, symbols)


class LocalProof:
    def __init__(
        self, before: Program, after: Program, options: Options, width: int, decider: Decider
    ) -> None:
        self.roots, self.index_width, self.decider = (
            (before.function, after.function),
            width,
            decider,
        )
        self.tables = [{**side.symbols, side.name: side.function} for side in (before, after)]
        self.options, self.name = options, before.name
        self._judged: dict[Hashable, Judgement | None] = {}
        self._inlined: dict[str, int] = {}
        """The functions that have no proof of their own, with how many such calls lie in each."""
        self._dear_failures = 0

    def judge(self) -> Judgement | None:
        """`proved`, or else `None`. A callee with no proof is judged as part of its callers."""
        parts: dict[str, list[Judgement]] = {}
        callers: dict[str, dict[str, None]] = {self.name: {}}
        levels, pending = {self.name: 0}, [self.name]
        if self._functions(self.name) != self.roots:
            return None
        while pending:
            if (name := pending.pop()) in self._inlined:
                continue
            if found := self._function(name):
                parts[name], callees = found
                for callee in callees:
                    pending += [] if callee in callers else [callee]
                    callers.setdefault(callee, {})[name] = None
                continue
            level = self._inlined[name] = levels.get(name, 0) + 1
            if name == self.name or level > _INLINED_LEVELS:
                return None
            levels |= dict.fromkeys(callers[name], level)
            pending += callers[name]
        return proved_in_parts([part for each in parts.values() for part in each])

    def _functions(self, name: str) -> tuple[Operation, Operation] | None:
        """Those of this name, if only their bodies differ, and what those bodies name."""
        old, new = (table.get(name) for table in self.tables)
        if not old or not new or any(op.name != "func.func" for op in (old, new)):
            return None
        has_bodies = all(len(op.regions) == 1 and op.regions[0] for op in (old, new))
        is_plain = has_bodies and self._changed.isdisjoint(_names_in([old, new]))
        return (old, new) if is_plain and not any(outside_the_body(old, new)) else None

    @cached_property
    def _changed(self) -> set[str]:
        """The symbols that differ, and those that reach one."""
        (old, new), users = self.tables, dict[str, list[str]]()
        changed = [*(old.keys() ^ new.keys()), self.name]
        for name in old.keys() & new.keys() - {self.name}:
            changed += [] if same_structure(old[name], new[name]) else [name]
            for used in _names_in([old[name], *old[name].walk()]):
                users.setdefault(used, []).append(name)
        for name in changed:
            changed += users.pop(name, ())
        return set(changed)

    def _changed_callee(self, op: Operation) -> str | None:
        callee = op.attributes.get("callee") if op.name == "func.call" else None
        return callee.name if type(callee) is SymbolAttr and callee.name in self._changed else None

    def _may_share(self, op: Operation, whole: bool) -> bool:
        if self._changed.isdisjoint(_names_in([op, *op.walk()] if whole else [op])):
            return True
        name = self._changed_callee(op)
        if name is None or name in self._inlined or op.regions or len(paths_in(op)) > 1:
            return False
        return bool(self._functions(name) and built_in_instance(op, self.options))

    def _function(self, name: str) -> tuple[list[Judgement], list[str]] | None:
        """The proofs of its fragments, and the callees whose proofs those rest on."""
        aligner, unshared = Aligner(self.options, self._may_share), set[Operation]()
        functions = self._functions(name)
        if not functions or not (body := aligner.functions(*functions)):
            return None
        for turn in range(_ROUNDS):
            gaps, parts, wider = Gaps(body, aligner.constants, unshared), [], set()
            for group in (groups := gaps.groups()):
                if judgement := self._fragment(gaps, group):
                    parts.append(judgement)
                elif self._dear_failures >= _DEAR_FAILURES:
                    return None
                else:
                    wider |= {match.old for match in self._context(gaps, group, turn)}
            if len(parts) == len(groups):
                callees = [self._changed_callee(match.old) for match in gaps.shared]
                return parts, [callee for callee in callees if callee is not None]
            unshared |= wider
        return None

    def _context(self, gaps: Gaps, group: list[Gap], turn: int) -> Iterator[Match]:
        """The shared ops to take into a group that failed. Those that are dear come last."""
        for gap in group:
            needed = [gaps.inputs.get(x) for side in (0, 1) for x in needed_by(gap, side)]
            near = [gaps.producers[value] for value in needed if value in gaps.producers]
            near += [match for users in gap.outputs.values() for match in users if turn]
            reach = turn * turn
            near += gap.shared[max(0, gap.number - reach) : gap.number + reach]
            if turn == _ROUNDS - 2:
                yield from near + ([gap.parent] if gap.parent else [])
            yield from (match for match in near if not self._is_dear(match.old))

    def _is_dear(self, op: Operation) -> bool:
        return (
            op.name == "func.call" or _depth_of_loops(op) > 0 or is_long_reduction(op, self.options)
        )

    @cached_property
    def _misaligns(self) -> bool:
        functions = [op for table in self.tables for op in table.values()]
        return any(op.name == "memref.view" for function in functions for op in function.walk())

    def _fragment(self, gaps: Gaps, group: list[Gap]) -> Judgement | None:
        ops = [op for gap in group for side in gap.ops for op in side]
        if len(group) + len(ops) + sum(1 for op in ops for _ in op.walk()) > _FRAGMENT_OPS:
            self._dear_failures = _DEAR_FAILURES
            return None
        shared = {"misaligns": UNIT} if self._misaligns else {}
        try:
            functions = [
                Fragment(gaps, side, shared).function(group, root)
                for side, root in enumerate(self.roots)
            ]
        except Unsupported:
            return None
        if (key := tuple(map(structure, functions))) not in self._judged:
            self._judged[key] = self._prove(*map(_with_symbols, functions, self.tables))
        return self._judged[key]

    def _prove(self, before: Program, after: Program) -> Judgement | None:
        # What is assumed of a function's arguments need not hold of the values inside it.
        options = self.options._replace(meanings=self._declaration, assumptions=frozenset())
        for method in (Method.SHORT, Method.INDUCTION):
            forget(MAX_TERMS // _FRAGMENT_SHARE)
            scenario = Scenario(
                options,
                lambda *_: 1,
                index_width=self.index_width,
                loops=LoopPlan(method),
                max_steps=MAX_STEPS // _FRAGMENT_SHARE,
                full_width=True,
            )
            try:
                outcome = Prover(before, after, scenario, self.decider).to_the_bit()
            except (TooLarge, RecursionError):
                break
            except Unsupported:
                return None
            if isinstance(outcome, Judgement):
                return outcome
            if outcome.model is NoModel.UNDECIDED and not outcome.reason:
                break
            if not scenario.loops.counted_loop_was_cut or method is Method.INDUCTION:
                return None
        self._dear_failures += 1
        return None

    def _declaration(self, op: Operation) -> type[Op] | None:
        return SharedCode if isinstance(op, SharedOperation) else self.options.declaration(op)
