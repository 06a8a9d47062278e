"""Unranked values whose rank is left open, so that one proof covers every rank.

Such a value has one dimension, and its lanes lie there in row-major order. The extent is a mark: an
unknown that nothing constrains, and that two values share only if their shapes are one. An op that
`takes_any_rank` either passes the value on, or reads its true shape from the `OpenShape`.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from foldcheck.ir import Program, UnrankedType
from foldcheck.semantics.run import Run
from foldcheck.semantics.scenario import Scenario
from foldcheck.terms import Int, Position, Symbol, Term, unknown
from foldcheck.terms.term import UNKNOWN, ordered

SAMPLED_RANK = "the rank of an unranked value was sampled"


@dataclass(frozen=True)
class _Mark:
    name: Hashable


class OpenShape(NamedTuple):
    """`extent` and `stride` take an axis. With no `stride`, a memref has the plain layout."""

    rank: Term
    lanes: Term
    extent: Callable[[Term], Int]
    stride: Callable[[Term], Term] | None
    is_dense: Term


class OpenShapes:
    def __init__(self, scenario: Scenario, program: Program) -> None:
        self.scenario, self.program = scenario, program
        self.by_mark: dict[Term, OpenShape] = {}

    def are_allowed(self) -> bool:
        """Whether this attempt wants them, and every meaning that could meet one knows of them."""
        scenario = self.scenario
        for op in self.program.walk():
            if any(isinstance(value.type, UnrankedType) for value in op.operands):
                declared = scenario.options.declaration(op)
                if declared and declared.meaning and not declared.takes_any_rank:
                    return False
        return scenario.widens()

    def add(self, shape: OpenShape, name: Hashable, at: Sequence[Term] = ()) -> Position:
        """The shape that stands for this one. Only equal ones may have the same name."""
        mark = unknown(Symbol(_Mark(name), 32, "extent"), at).zext(64)
        self.by_mark[mark] = shape
        return (mark,)

    def add_unknown(self, run: Run, name: Hashable, at: Sequence[Term]) -> Position:
        def part(label: str, width: int, *axis: Term) -> Term:
            return unknown(Symbol((name, label), width, "extent"), (*at, *axis))

        width = run.largest_size.bit_length()
        shape = OpenShape(
            part("rank", width).zext(64),
            part("lanes", width).zext(64),
            lambda axis: Int(part("extent", width, axis).zext(64)),
            lambda axis: part("stride", width + 1, axis).sext(64),
            part("is dense", 1),
        )
        return self.add(shape, name, at)

    def behind(self, run: Run, shape: Position) -> OpenShape | None:
        """What a shape stands for, if its rank is open."""
        if not self.by_mark or len(shape) != 1:
            return None
        if shape[0] not in self.by_mark and any(map(_is_mark, ordered(shape))):
            run.sampled(SAMPLED_RANK)
        return self.by_mark.get(shape[0])


def _is_mark(term: Term) -> bool:
    return term.op is UNKNOWN and isinstance(term.value.name, _Mark)
