"""Branches and loops whose conditions and bounds are affine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from foldcheck.dialects import (
    Builder,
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
from foldcheck.dialects.affine.drawing import Expressions, counting
from foldcheck.dialects.affine.expressions import contains, extreme
from foldcheck.dialects.scf import drawing
from foldcheck.dialects.scf.loops import run_counted
from foldcheck.dialects.scf.parallel import parallel_ranges
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    I32,
    INDEX,
    AffineBinary,
    AffineMap,
    AffineSet,
    Attribute,
    FloatType,
    IntegerType,
    Operation,
    Type,
    Value,
    dense_attr,
    index_attr,
    integer_list,
    tensor_type,
)
from foldcheck.semantics import execution, registry
from foldcheck.semantics.control.parallel import in_any_order, repeat_in_parallel
from foldcheck.semantics.control.ranges import Range
from foldcheck.semantics.control.unrolling import branch_on_poison, run_one_of
from foldcheck.semantics.events import effects
from foldcheck.terms import Datum, Int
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
_ADDI = 1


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

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw, drawn = builder.draw, Expressions(builder, semi_affine=0.1)
        rows = tuple((e, draw.chance(0.25)) for e in drawn.map(draw.integer(1, 3)).results)
        outer = drawing.carried(builder)
        then = drawing.yielding(builder, Yield.name, outer)
        has_else = bool(outer) or draw.chance(0.4)
        otherwise = drawing.yielding(builder, Yield.name, outer) if has_else else []
        attributes = {"condition": AffineSet(drawn.dimensions, drawn.symbols, rows)}
        types = drawing.types_of(outer)
        return cls.emit(builder, [drawn.operands], types, attributes, [then, otherwise])


def _draw_range(builder: Builder) -> tuple[AffineMap, list[Value], AffineMap, list[Value], int]:
    """The map and the operands of each bound, and a step."""
    drawing.require_room(builder)
    draw = builder.draw
    low, high, step = drawing.constant_range(builder, INDEX.width)
    # The least integer cannot be written in a map.
    low, high = (max(bound, 1 - (1 << 63)) for bound in (low, high))
    lower, upper = AffineMap(0, 0, (low,)), AffineMap(0, 0, (high,))
    kind = draw.below(4)
    if kind < 2:
        return lower, [], upper, [], step
    drawn = Expressions(builder, semi_affine=0.1)
    free = drawn.map(draw.integer(1, 2))
    if kind == 2:
        limited = replace(free, results=(*free.results, high)) if draw.chance(0.5) else free
        return lower, [], limited, drawn.operands, step
    beyond = AffineBinary("+", free.results[0], draw.pick((1, 2, 0, 3, -1)))
    return free, drawn.operands, replace(free, results=(beyond,)), drawn.operands, step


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
            raise Unsupported("the step of affine.for is not positive")
        start = extreme(ctx, self.lower_map, lower, least=False)
        stop = extreme(ctx, self.upper_map, upper, least=True)
        since, poison = effects(ctx), start.poison | stop.poison
        bounds = Range(start.bits, stop.bits, start.bits.lift(self.step))
        with ctx.branch(~poison):
            outs = run_counted(ctx, self.operation, bounds, initial)
        branch_on_poison(ctx, poison, since)
        return outs

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        lower_map, lower, upper_map, upper, step = _draw_range(builder)
        initial = drawing.carried(builder)
        block = drawing.block_of([INDEX, *drawing.types_of(initial)])
        with counting(builder, block.arguments[:1]):
            body = drawing.loop_body(builder, Yield.name, block, initial)
        attributes = {
            "lowerBoundMap": lower_map,
            "upperBoundMap": upper_map,
            "step": index_attr(step),
        }
        types = drawing.types_of(initial)
        return cls.emit(builder, [lower, upper, initial], types, attributes, [body])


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
        types = drawing.types_of(self.outs)
        kinds = [_reduction(ctx, *row) for row in zip(self.reductions, types, strict=True)]

        def trip(ctx: Context, counters: list[Int], state: list[Any]) -> list[Any]:
            rows = zip(kinds, state, ctx.run(self.body, counters), strict=True)
            return [execution.call(ctx, combine, [a, b])[0] for (combine, _), a, b in rows]

        initial = [identity for _, identity in kinds]
        with parallel_ranges(ctx, lower, upper, steps) as ranges:
            outs = repeat_in_parallel(ctx, self.operation, ranges, types, trip, initial)
        return [out if isinstance(out, Int) else in_any_order(ctx, out, ranges) for out in outs]

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        lower_map, lower, upper_map, upper, step = _draw_range(builder)
        block = drawing.block_of([INDEX])
        with counting(builder, block.arguments), builder.inside(block) as body:
            drawing.fill(builder)
            summed = [builder.value(drawing.FixedInteger) for _ in range(builder.draw.below(2))]
            if not summed:
                drawing.effect(builder)
            builder.emit(Yield.name, summed)
        attributes: dict[str, Attribute] = {
            "steps": integer_list([step]),
            "reductions": integer_list([_ADDI] * len(summed)),
        }
        for side, map in (("lower", lower_map), ("upper", upper_map)):
            sizes = dense_attr([len(map.results)], tensor_type([1], I32))
            attributes |= {f"{side}BoundsMap": map, f"{side}BoundsGroups": sizes}
        return cls.emit(builder, [lower + upper], drawing.types_of(summed), attributes, [body])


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
