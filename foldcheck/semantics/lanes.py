"""Builds shaped values whose lanes run meanings, and so may be undefined or make choices."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from foldcheck.errors import Unsupported
from foldcheck.ir import ShapedType
from foldcheck.semantics.choices import NESTED
from foldcheck.semantics.concrete import Concrete
from foldcheck.semantics.run import Run
from foldcheck.semantics.threads import PROBE
from foldcheck.terms import FALSE, Lane, Position, Shaped, Symbol, Term, unknown
from foldcheck.terms.comparisons import clamped
from foldcheck.terms.shaped import few_positions, inside, position, same

_R = TypeVar("_R", bound=Run)


def static_shape(ctx: Run, type: ShapedType) -> Position:
    """The extents of a type that has no dynamic one, at this run's `vscale`."""
    extents = [extent for extent in type.shape if extent is not None]
    if len(extents) != type.rank:
        raise Unsupported(f"a value of {type} is made with no way to tell its extents")
    return position(
        [ctx.vscale * n if scales else n for n, scales in zip(extents, type.scalable, strict=True)]
    )


def common_shape(ctx: Run, type: ShapedType, operands: Sequence[Shaped]) -> tuple[Position, Term]:
    """The one shape of a lanewise op's operands, and when their differing poisons its results."""
    shape = operands[0].shape if operands and None in type.shape else static_shape(ctx, type)
    outer, ctx.result_poison = ctx.result_poison, FALSE
    for operand in operands:
        if len(operand.shape) != len(shape):
            raise Unsupported("the operands of a lanewise op differ in rank")
        ctx.require(same(operand.shape, shape))
    poison, ctx.result_poison = ctx.result_poison, outer
    return shape, poison


def some_position(shape: Position, name: Any, role: str) -> Position:
    """An unknown position, which lies inside `shape` unless that is empty."""
    at = []
    for axis, extent in enumerate(shape):
        width = max(extent.maximum - 1, 1).bit_length()
        at.append(clamped(unknown(Symbol((name, axis), width, role)).zext(64), extent))
    return tuple(at)


def for_each(ctx: _R, shape: Position, visit: Callable[[_R, Position], object]) -> None:
    """Notes the undefined behaviour that `visit` has at any position. It may write nothing.

    A large shape is visited at one position that the run chooses: undefined behaviour in some
    run counts as much as in all of them.
    """
    if isinstance(ctx, Concrete):
        ctx.visit_all(shape, visit)
        return
    few = few_positions(shape)
    for at in few or ():
        visit(ctx, at)
    if few is None:
        at = some_position(shape, (PROBE, ctx.chooser, ctx.probe_depth), ctx.choice_role)
        effects = ctx.effects
        ctx.probe_depth += 1
        with ctx.branch(inside(at, shape)):
            visit(ctx, at)
        ctx.probe_depth -= 1
        if effects != ctx.effects:
            raise Unsupported("the lanes of a large or dynamic shape have effects")


def tabulate_many(
    ctx: _R,
    shape: Position,
    lanes: Callable[[_R, Position], Sequence[Lane]],
    count: int,
) -> list[Shaped]:
    """`count` values, with `lanes(ctx, at)` at each position. It must use the `ctx` given."""
    if isinstance(ctx, Concrete):
        return ctx.tabulate_all(shape, lanes, count)
    if few := few_positions(shape):
        rows = [lanes(ctx, at) for at in few]
        return [Shaped.of(shape, column) for column in zip(*rows, strict=True)]
    for_each(ctx, shape, lanes)
    late = _LateLanes(ctx.later(), lanes)
    return [Shaped(shape, late.column(number)) for number in range(count)]


class _LateLanes(Generic[_R]):
    def __init__(self, ctx: _R, lanes: Callable[[_R, Position], Sequence[Lane]]) -> None:
        self.ctx = ctx
        ctx.record.late_ops += 1
        ctx.origin = ctx.origin._replace(lanes=NESTED if ctx.origin.lanes else ctx.record.late_ops)
        self.lanes = lanes
        self.rows: dict[Position, Sequence[Lane]] = {}
        self.chosen: list[Position] = []

    def column(self, number: int) -> Callable[[Position], Lane]:
        return lambda at: self.row(at)[number]

    def row(self, at: Position) -> Sequence[Lane]:
        if at not in self.rows:
            ctx = self.ctx
            ctx.spend()
            choices, alive, undefined = ctx.record.choices, ctx.alive, len(ctx.undefined)
            outer, ctx.late_lane = ctx.late_lane, (*ctx.late_lane, *at)
            row = self.lanes(ctx, at)
            ctx.late_lane = outer
            ctx.alive = alive
            del ctx.undefined[undefined:], ctx.hazards[:]
            if ctx.record.choices != choices:
                # A lane chooses once, however its position is written.
                for earlier in self.chosen:
                    if (again := same(at, earlier)) is not FALSE:
                        row = [
                            a.merge(again, b) for a, b in zip(self.rows[earlier], row, strict=True)
                        ]
                self.chosen.append(at)
            self.rows[at] = row
        return self.rows[at]
