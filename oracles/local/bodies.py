"""Has the kernel judge each fragment of two bodies, and takes more context into those that fail."""

from collections.abc import Hashable, Iterator
from itertools import filterfalse

from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import Operation, Program
from foldcheck.limits import MAX_STEPS, MAX_TERMS
from foldcheck.oracles.kernel.memo import Twins
from foldcheck.oracles.kernel.verdict import Prover
from foldcheck.oracles.local.alignment import Aligner, structure
from foldcheck.oracles.local.fragments import Fragment, Setting
from foldcheck.oracles.local.gaps import Gap, Gaps
from foldcheck.oracles.local.regions import depth_of_loops, is_long_reduction
from foldcheck.oracles.local.symbols import Symbols
from foldcheck.oracles.prove.decider import Decider
from foldcheck.oracles.prove.solver import NoModel
from foldcheck.semantics.loop_plans import LoopPlan, Method
from foldcheck.semantics.op import Op
from foldcheck.semantics.scenario import Scenario
from foldcheck.semantics.shared_code import SharedCode, SharedOperation
from foldcheck.terms import forget
from foldcheck.verdicts import Judgement

_SHARE = 10
"""A fragment gets this fraction of the steps and terms of a whole pair."""
_MOST_GAPS = 1000
_ROUNDS = 5
_DEAR_FAILURES = 2
"""How often a limit may be reached before the whole pair is a better use of the time."""


class Bodies:
    def __init__(self, symbols: Symbols, setting: Setting, decider: Decider) -> None:
        self.symbols, self.setting, self.decider = symbols, setting, decider
        self.options = symbols.options
        self._judged: dict[Hashable, Judgement | None] = {}
        self._dear_failures = 0

    def prove(self, functions: Twins) -> tuple[list[Judgement], list[str]] | None:
        """The proofs of their fragments, and the callees whose proofs those rest on."""
        aligner, unshared = Aligner(self.options, self.symbols.may_share), set[Operation]()
        if not (body := aligner.functions(*functions)):
            return None
        for turn in range(_ROUNDS):
            gaps, parts, wider = Gaps(body, aligner.constants, unshared), [], list[Operation]()
            for group in (groups := gaps.groups()):
                if self._dear_failures >= _DEAR_FAILURES or len(group) > _MOST_GAPS:
                    return None
                if judgement := self._fragment(gaps, group, functions):
                    parts.append(judgement)
                else:
                    wider += self._context(gaps, group, turn)
            if len(parts) == len(groups):
                callees = [
                    self.symbols.callee(match.old) for match in gaps.shared if not match.is_cut
                ]
                return parts, [callee for callee in callees if callee is not None]
            unshared.update(wider)
        return None

    def _context(self, gaps: Gaps, group: list[Gap], turn: int) -> Iterator[Operation]:
        """The shared ops to take into a group that failed.

        First come those that give it values, then also its users and neighbours. Those that are
        dear to run, and the op around it, come last.
        """
        members = set(group)
        for gap in group:
            given = [gaps.given(value, members) for value in gap.needs(0) + gap.needs(1)]
            near = [value.owner for value in given if value and value.owner]
            matches = [match for users in gap.outputs.values() for match in users if turn]
            matches += gap.shared[max(0, gap.number - turn**2) : gap.number + turn**2]
            near += [match.old for match in matches]
            if turn == _ROUNDS - 2:
                yield from near + ([gap.parent.old] if gap.parent else [])
            else:
                yield from filterfalse(self._is_dear, near)

    def _is_dear(self, op: Operation) -> bool:
        is_long = depth_of_loops(op) > 0 or is_long_reduction(op, self.options)
        return is_long or op.name == "func.call"

    def _fragment(self, gaps: Gaps, group: list[Gap], wholes: Twins) -> Judgement | None:
        try:
            functions = [
                Fragment(gaps, group, side, self.setting).function(whole)
                for side, whole in enumerate(wholes)
            ]
        except Unsupported:
            return None
        if (key := tuple(map(structure, functions))) not in self._judged:
            self._judged[key] = self._by_kernel(*map(self.symbols.program, functions, (0, 1)))
        return self._judged[key]

    def _by_kernel(self, before: Program, after: Program) -> Judgement | None:
        # What is assumed of a function's arguments need not hold of the values inside it.
        options = self.options._replace(meanings=self._declaration, assumptions=frozenset())
        for method in (Method.SHORT, Method.INDUCTION):
            forget(MAX_TERMS // _SHARE)
            scenario = Scenario(
                options,
                lambda *_: 1,
                index_width=self.setting.index_width,
                loops=LoopPlan(method),
                max_steps=MAX_STEPS // _SHARE,
                full_width=True,
                is_fragment=True,
                fragile=self.setting.fragile,
            )
            try:
                prover = Prover(before, after, scenario, self.decider, self.setting.has_undef)
                outcome = prover.to_the_bit()
            except (TooLarge, RecursionError):
                if scenario.loops.counted_loop_was_cut:
                    continue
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
