"""Which goals the runs of a pair have met, and which no run could."""

from collections.abc import Hashable, Iterator, Sequence

from foldcheck.ir import Block, Operation, Program
from foldcheck.ir.operations import is_constant
from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.prove.decider import Decider
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute.goals import Goal, Period, blocks_of, period_of
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.behaviour import Behaviour
from foldcheck.terms import FALSE, Term, any_of

_SIDES = ("input", "output")


class Coverage:
    """`reached` is what concrete runs note: blocks, the ops of loops, and their periods."""

    def __init__(self, sides: Sequence[Program], reached: set[Hashable], decider: Decider) -> None:
        self.reached, self.decider = reached, decider
        self.runs = 0
        """How many sets of arguments the terms of both sides were evaluated on."""
        self._blocks = [blocks_of(side) for side in sides]

    def open_goals(self, side: int) -> Iterator[Goal]:
        for block in self._blocks[side]:
            if block not in self.reached:
                yield block
            for op in block.operations:
                if op in self.reached and Period(op) not in self.reached and _varies(op):
                    yield Period(op)

    def witnesses(self, refinement: Refinement, followed: Term) -> Iterator[Witness]:
        """Arguments that meet open goals, among those on which a symbolic run has `followed`."""
        sides = refinement.source, refinement.target
        self.reached.update(op for side in sides for op, *_ in side.run.record.loops)
        conditions = [_conditions(side) for side in sides]
        for side, known in enumerate(conditions):
            for goal in list(self.open_goals(side)):
                if goal in self.reached or goal not in known:
                    continue
                found = self.decider.example(known[goal] & followed)
                if isinstance(found, Witness):
                    self.runs += 1
                    met = [x for row in conditions for x, when in row.items() if found.value(when)]
                    self.reached.update(met)
                    yield found

    def rule_out(self, survey: Sequence[Behaviour]) -> None:
        """Drops the goals that no input on which the source is defined can meet."""
        for number, side in enumerate(survey):
            record = side.run.record
            gaps = [x.when for x in record.approximations if x.direction is Direction.FEWER_INPUTS]
            defined, known = ~survey[0].undefined, _conditions(side)
            if self.decider.is_impossible(any_of([side.not_followed, *gaps]) & defined):
                for goal in list(self.open_goals(number)):
                    if self.decider.is_impossible(known.get(goal, FALSE) & defined):
                        self.reached.add(goal)

    def shortfall(self) -> Reason | None:
        for number, side in enumerate(_SIDES):
            for goal in self.open_goals(number):
                if isinstance(goal, Block):
                    name = goal.operations[0].name
                    text = f"no run reached an op of the {side}, {name}, which may be reachable"
                else:
                    period = period_of(goal.loop)
                    taken = "one iteration" if period == 1 else f"{period} iterations"
                    text = f"no run took a loop of the {side}, {goal.loop.name}, past {taken}"
                return Reason(Ground.NOT_REACHED, text)
        return None


def _varies(loop: Operation) -> bool:
    """Whether its bounds are more than constants."""
    bounds = loop.operands[: len(loop.operands) - len(loop.results)]
    return not all(value.owner and is_constant(value.owner) for value in bounds)


def _conditions(side: Behaviour) -> dict[Goal, Term]:
    found: dict[Goal, list[Term]] = {}
    for block, when in side.run.record.blocks:
        found.setdefault(block, []).append(when)
    periods = {op: period_of(op) for op in {op for op, *_ in side.run.record.loops}}
    for op, when, count in side.run.record.loops:
        if periods[op] < count.maximum:
            found.setdefault(Period(op), []).append(when & ~count.ule(periods[op]))
    return {goal: any_of(conditions) for goal, conditions in found.items()}
