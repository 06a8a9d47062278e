"""Branches and loops whose conditions and bounds are affine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from foldcheck.dialects import (
    Context,
    Integers,
    Op,
    attribute,
    instance_of,
    integer,
    operands,
    region,
    results,
)
from foldcheck.dialects.affine.expressions import contains, extreme
from foldcheck.dialects.scf.loops import run_counted
from foldcheck.dialects.scf.parallel import parallel_ranges
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    INDEX,
    AffineMap,
    AffineSet,
    FloatType,
    IntegerType,
    Operation,
    Type,
    Value,
    types_of,
)
from foldcheck.semantics import registry
from foldcheck.semantics.control.parallel import reduce_in_parallel
from foldcheck.semantics.control.ranges import Range
from foldcheck.semantics.control.unrolling import branch_on_poison, run_one_of
from foldcheck.terms import TRUE, Datum, Int
from foldcheck.terms.data import constant_lane

_INFINITY, _NAN = float("inf"), float("nan")
_REDUCTIONS: list[tuple[str, Any]] = [
    ("addf", 0.0),
    ("addi", 0),
    ("andi", -1),
    ("assign", None),
    ("maximumf", -_INFINITY),
    ("maxnumf", _NAN),
    ("maxsi", "least"),
    ("maxui", 0),
    ("minimumf", _INFINITY),
    ("minnumf", _NAN),
    ("minsi", "greatest"),
    ("minui", -1),
    ("mulf", 1.0),
    ("muli", 1),
    ("ori", 0),
    ("xori", 0),
]
"""By the number of its kind, the op of `arith` that combines, and its identity."""


class Yield(Op, name="affine.yield"):
    terminator = True
    values = operands()


class If(Op, name="affine.if"):
    lanewise = False
    values = operands(INDEX)
    outs = results()
    condition = attribute(instance_of(AffineSet))
    then, otherwise = region(), region()

    def meaning(self, ctx: Context, values: list[Int]) -> list[Datum]:
        holds = contains(ctx, self.condition, values)
        cases = [(holds.bits, self.then), (~holds.bits, self.otherwise)]
        return run_one_of(ctx, cases, holds.poison, self.outs)


class For(Op, name="affine.for"):
    lanewise = False
    lower, upper, initial = operands(INDEX), operands(INDEX), operands()
    outs = results()
    lower_map = attribute(instance_of(AffineMap), name="lowerBoundMap")
    upper_map = attribute(instance_of(AffineMap), name="upperBoundMap")
    step = attribute(integer())
    body = region()

    def meaning(
        self, ctx: Context, lower: list[Int], upper: list[Int], initial: list[Datum]
    ) -> list[Datum]:
        if self.step <= 0:
            ctx.undefined_if(TRUE)
            return initial
        start = extreme(ctx, self.lower_map, lower, least=False)
        stop = extreme(ctx, self.upper_map, upper, least=True)
        since, poison = ctx.effects, start.poison | stop.poison
        bounds = Range(start.bits, stop.bits, start.bits.lift(self.step))
        with ctx.branch(~poison):
            outs = run_counted(ctx, self.operation, bounds, initial)
        branch_on_poison(ctx, poison, since)
        return outs


class Parallel(Op, name="affine.parallel"):
    lanewise = False
    values = operands(INDEX)
    outs = results()
    lower_map = attribute(instance_of(AffineMap), name="lowerBoundsMap")
    upper_map = attribute(instance_of(AffineMap), name="upperBoundsMap")
    lower_groups = attribute(Integers, name="lowerBoundsGroups")
    upper_groups = attribute(Integers, name="upperBoundsGroups")
    steps, reductions = attribute(Integers), attribute(Integers)
    body = region()

    def meaning(self, ctx: Context, values: list[Int]) -> list[Datum]:
        split = self.lower_map.dimensions + self.lower_map.symbols
        lower = _grouped(ctx, self.lower_map, self.lower_groups, values[:split], least=False)
        upper = _grouped(ctx, self.upper_map, self.upper_groups, values[split:], least=True)
        steps = [Int.of(step, bound.width) for step, bound in zip(self.steps, lower, strict=False)]
        if len(self.reductions) != len(self.outs):
            raise Unsupported("affine.parallel does not have a reduction for each result")
        types = types_of(self.outs)
        kinds = [_reduction(ctx, *row) for row in zip(self.reductions, types, strict=True)]

        combiners = [partial(_combined, instance) for instance, _ in kinds]
        initial = [identity for _, identity in kinds]
        with parallel_ranges(ctx, lower, upper, steps) as ranges:
            return reduce_in_parallel(ctx, self.operation, ranges, combiners, initial)


def _combined(instance: Op, ctx: Context, a: Any, b: Any) -> Any:
    return ctx.apply(instance, [a, b])[0]


def _grouped(
    ctx: Context, map: AffineMap, sizes: Sequence[int], values: list[Int], *, least: bool
) -> list[Int]:
    """A bound for each group of the map's results."""
    bounds, left = [], map.results
    for size in sizes:
        bounds.append(extreme(ctx, replace(map, results=left[:size]), values, least=least))
        left = left[size:]
    return bounds


def _reduction(ctx: Context, kind: int, type: Type) -> tuple[Op, Datum]:
    """The op that combines two values, and its identity."""
    if not 0 <= kind < len(_REDUCTIONS):
        raise Unsupported(f"the reduction number {kind} has no meaning")
    name, identity = _REDUCTIONS[kind]
    cls, scalar = registry.lookup(f"arith.{name}"), ctx.scalar_type(type)
    expected = FloatType if isinstance(identity, float) else IntegerType
    if cls is None or not isinstance(type, expected):
        raise Unsupported(f"the reduction {name} of {type} has no meaning")
    if isinstance(scalar, FloatType):
        identity = scalar.format.encode(identity)
    elif isinstance(scalar, IntegerType) and isinstance(identity, str):
        identity = (1 << (scalar.width - 1)) - (identity == "greatest")
    return cls(Operation(cls.name, [Value(type)] * 2, [type])), constant_lane(scalar, identity)
