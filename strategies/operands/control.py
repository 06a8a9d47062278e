"""Draws what regions, branches and loops have: conditions, bounds, bodies, carried values."""

from collections.abc import Sequence

from foldcheck.dialects import AnyInteger, AnyType, Builder, Discard, Types
from foldcheck.ir import (
    I1,
    INDEX,
    Block,
    IntegerType,
    OpaqueAttr,
    Operation,
    Region,
    StringAttr,
    SymbolAttr,
    TensorType,
    Type,
    TypeAttr,
    Value,
    function_type,
)
from foldcheck.semantics.constraints import is_fixed_integer, is_integer, width_of
from foldcheck.strategies.operands.parts import binary, comparison, grow_one_of
from foldcheck.strategies.operands.values import defined, near

_MAX_DEPTH = 3
_ROOM = 7
STILL_BELOW = (6, 2, 3, 6, 2)
"""The predicates of `arith.cmpi` under which counting up ends a loop: ult, slt and sle."""
Counter = Types(lambda type: is_integer(type) and width_of(type) > 4)
FixedInteger = Types(lambda type: is_fixed_integer(type) and type is not I1)

_PLAIN = "addi addi subi subi muli xori xori andi ori cmpi select minsi maxui index_cast"
_FLAGS = {False: "#arith.overflow<nsw>", True: "#arith.overflow<nuw>"}


def require_room(builder: Builder) -> None:
    """Keeps loops out of a region that is large already: small programs find as much, sooner."""
    if sum(1 for _ in Operation("", regions=[builder.region]).walk()) > _ROOM:
        raise Discard


def old_tensor(builder: Builder) -> Value | None:
    """One that an op has made, so that a chain of ops on tensors goes on through a region."""
    return builder.existing(lambda v: bool(v.owner) and isinstance(v.type, TensorType))


def carried(builder: Builder, least: int = 0) -> list[Value]:
    """Up to three values to pass through a region. They are mostly integers, and often constant."""
    draw, values = builder.draw, []
    if (tensor := old_tensor(builder)) and draw.chance(0.7):
        values.append(tensor)
    for _ in range(max(least, draw.pick((1, 1, 1, 1, 2, 2, 3, 0))) - len(values)):
        kind = draw.below(10)
        if kind < 3:
            values.append(builder.constant(AnyInteger.draw(builder), draw.below(2)))
        else:
            values.append(
                defined(builder, AnyType if kind == 9 and draw.chance(0.5) else AnyInteger)
            )
    return values


def fill(builder: Builder) -> None:
    """A few ops: arithmetic, those being fuzzed, or one that has an effect."""
    draw = builder.draw
    for _ in range(draw.pick((0, 1, 1, 1, 2, 2))):
        kind = draw.below(20)
        if kind < 10:
            grow_one_of(builder, [f"arith.{name}" for name in _PLAIN.split()])
        elif kind < 14:
            effect(builder)
        elif builder.depth < _MAX_DEPTH and draw.chance(0.8 if builder.depth < 2 else 0.2):
            builder.grow(1)


def effect(builder: Builder) -> None:
    """An assertion, or a call of a function that has no body."""
    if builder.draw.chance(0.3) and builder.knows("cf.assert"):
        assertion(builder)
    elif builder.knows("func.call"):
        given = builder.value(AnyInteger)
        outputs = (given.type,) if builder.draw.chance(0.3) else ()
        name = f"{'next' if outputs else 'use'}_{given.type}"
        attributes = {
            "function_type": TypeAttr(function_type((given.type,), outputs)),
            "sym_name": StringAttr(name),
            "sym_visibility": StringAttr("private"),
        }
        builder.declare(Operation("func.func", attributes=attributes, regions=[[]]))
        builder.emit("func.call", [given], outputs, {"callee": SymbolAttr(name)})


def condition(builder: Builder) -> Value:
    """An argument, a constant, a comparison, or a condition that is in use or its opposite."""
    draw = builder.draw
    kind = draw.below(16)
    if kind < 4:
        return builder.argument(I1)
    if kind < 6:
        return builder.constant(I1, kind - 4)
    if kind < 10:
        a = defined(builder, AnyInteger)
        return comparison(builder, a, defined(builder, a.type))
    old = near(builder, I1)
    return binary(builder, "xori", old, builder.constant(I1, 1)) if kind == 10 else old


def assertion(builder: Builder) -> Operation:
    return builder.emit("cf.assert", [_likely(builder)], (), {"msg": StringAttr("check")})


def _likely(builder: Builder) -> Value:
    """A condition that is seldom false on every input."""
    draw = builder.draw
    if draw.chance(0.2):
        return builder.constant(I1, 1) if draw.chance(0.5) else condition(builder)
    a = builder.value(AnyInteger)
    return comparison(builder, a, builder.argument(a.type))


def stepped(builder: Builder, value: Value) -> Value:
    """The next value of a counter."""
    return binary(
        builder, "addi", value, builder.constant(value.type, builder.draw.pick((1, 1, 2)))
    )


def passed_on(builder: Builder, own: Sequence[Value], others: Sequence[Value] = ()) -> list[Value]:
    """For each of `own`: itself, its successor, another of its type, or something new."""
    draw, values = builder.draw, []
    for value in own:
        kind = draw.below(10)
        if kind < 2:
            values.append(value)
        elif kind < 4:
            values.append(draw.pick([v for v in (*own, *others) if v.type is value.type]))
        elif kind < 6 and is_integer(value.type):
            values.append(stepped(builder, value))
        elif kind < 7 and is_integer(value.type):
            values.append(binary(builder, "addi", value, near(builder, value.type)))
        else:
            values.append(defined(builder, value.type))
    return values


def yielding(builder: Builder, terminator: str, outer: Sequence[Value]) -> Region:
    """A region of one block that yields values of the types of `outer`, at times those."""
    with builder.inside(Block()) as region:
        fill(builder)
        values = [v if builder.draw.chance(0.4) else defined(builder, v.type) for v in outer]
        builder.emit(terminator, values)
    return region


def loop_body(builder: Builder, terminator: str, block: Block, initial: Sequence[Value]) -> Region:
    """`block` takes a counter, and then the carried values."""
    own = block.arguments[1:]
    with builder.inside(block) as region:
        fill(builder)
        builder.emit(terminator, passed_on(builder, own, [*initial, *block.arguments]))
    return region


def constant_range(builder: Builder, width: int, unsigned: bool = False) -> tuple[int, int, int]:
    """Bounds and a step with few iterations, anywhere in the type, which may span most of it."""
    draw = builder.draw
    iterations = draw.pick((1, 2, 3, 0, 1, 4, 6))
    if not draw.chance(0.22):
        lower, step = draw.pick((0, 0, 0, 1, 2, 5, -1, -3)), draw.pick((1, 1, 1, 2, 3))
        return lower, lower + iterations * step - draw.below(step), step
    eighth = max(1 << width >> 3, 1)
    least = 0 if unsigned else -(1 << (width - 1))
    top = least + (1 << width) - 1
    lower, upper = (least + draw.below(8) * eighth + draw.pick((0, 0, 1, 2)) for _ in "lu")
    # MLIR takes the least index for a dynamic entry, which costs some folds seconds.
    if width == INDEX.width and not draw.chance(0.05):
        least, lower, upper = least + 1, lower + 1, upper + 1
    if lower > upper and not draw.chance(0.3):
        lower, upper = upper, lower
    step = 1 if draw.chance(0.05) else -(-abs(upper - lower) // max(iterations, 1))
    step = max(1, min(step, (1 << (width - 1)) - 1))
    # The last increment is undefined if it overflows, so the range mostly leaves room for it.
    excess = lower + -(-(upper - lower) // step) * step - top
    shift = max(0, min(excess, lower - least)) if lower < upper and not draw.chance(0.05) else 0
    return lower - shift, upper - shift, step


def bounds(builder: Builder, type: Type = INDEX, unsigned: bool = False) -> list[Value]:
    """A lower bound, an upper bound and a step: constant, free, or computed from each other."""
    assert isinstance(type, IntegerType)
    require_room(builder)
    draw, mask = builder.draw, (1 << type.width) - 1
    numbers = constant_range(builder, type.width, unsigned)
    lower, upper, step = (builder.constant(type, number & mask) for number in numbers)
    kind = draw.below(20)
    if kind >= 17:
        upper = _free(builder, type)
    elif kind >= 15:
        lower = _free(builder, type)
        upper = lower if draw.chance(0.3) else _free(builder, type)
    elif kind >= 10:
        lower = _free(builder, type)
        span = builder.constant(type, numbers[1] - numbers[0] & mask)
        upper = _offset(builder, lower, step if draw.chance(0.2) else span, unsigned)
    kind = draw.below(40)
    if kind == 39:
        free = builder.argument(type)
        step = binary(builder, draw.pick(("subi", "xori", "ori", "maxsi")), free, free)
    elif kind >= 37:
        step = builder.argument(type)
    elif kind == 36:
        step = binary(builder, "subi", upper, lower)
    return [lower, upper, step]


def _free(builder: Builder, type: Type) -> Value:
    """Mostly an argument: any other value may lead to billions of iterations on every input."""
    return defined(builder, type) if builder.draw.chance(0.25) else builder.argument(type)


def _offset(builder: Builder, base: Value, amount: Value, unsigned: bool) -> Value:
    attributes = {}
    if builder.accepts("arith.addi", "overflowFlags") and builder.draw.chance(0.6):
        attributes["overflowFlags"] = OpaqueAttr(_FLAGS[unsigned ^ builder.draw.chance(0.15)])
    return builder.emit("arith.addi", [base, amount], [base.type], attributes).result
