"""Makes data of any type: inputs, constants, poison and free choices."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from foldcheck.dialects.runtime.lanes import static_shape, tabulate
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    Attribute,
    DenseAttr,
    FloatAttr,
    IntegerAttr,
    MemRefType,
    ShapedType,
    SparseAttr,
    Type,
    UnrankedType,
    lane_count,
    parse_type,
)
from foldcheck.limits import DYNAMIC_EXTENT_BITS, MAX_CONSTANT_LANES
from foldcheck.semantics.unranked import ranked
from foldcheck.terms import (
    FALSE,
    TRUE,
    Datum,
    Lane,
    Position,
    Shaped,
    Symbol,
    Term,
    tables,
    unknown,
)
from foldcheck.terms.data import Scalar, constant_lane, lane_class, poison_lane, unknown_type
from foldcheck.terms.shaped import few_positions, flatten, index, pick, position, same

if TYPE_CHECKING:
    from foldcheck.semantics.context import Context

EXTENTS_SAMPLED = f"dynamic extents were sampled, below {1 << DYNAMIC_EXTENT_BITS}"


def input_lane(ctx: "Context", type: Type, name: Hashable, at: Sequence[Term] = ()) -> Lane:
    """An unknown lane that is a function of `at`. Both sides get the same one for one name."""
    never_poison = ctx.lenient and "C5" in ctx.scenario.readings
    if ctx.scenario.readings:
        ctx.contested("C5")

    def source(number: int, part: Scalar) -> tuple[Term, Term]:
        bits = unknown(Symbol((name, number), part.width, "data", part), at)
        return bits, FALSE if never_poison else unknown(Symbol((name, number), 1, "poison"), at)

    scalar = ctx.scalar_type(type)
    return lane_class(scalar).build(scalar, source)


def input_shape(
    ctx: "Context", type: ShapedType, name: Hashable, at: Sequence[Term] = ()
) -> Position:
    if None not in type.shape:
        return position(static_shape(ctx, type))
    ctx.sampled(EXTENTS_SAMPLED)
    # The count of lanes must not wrap.
    width = max(1, min(DYNAMIC_EXTENT_BITS, 48 // type.shape.count(None)))
    return tuple(
        unknown(Symbol((name, axis), width, "extent"), at).zext(64) if n is None else index(n)
        for axis, n in enumerate(type.shape)
    )


def input_value(ctx: "Context", type: Type, name: Hashable, at: Sequence[Term] = ()) -> Datum:
    """An unknown value, such as an argument. Both sides get the same one for one name and `at`."""
    if isinstance(type, UnrankedType):
        type = ranked(ctx, type, name)
    if not isinstance(type, ShapedType):
        return input_lane(ctx, _plain(type), name, at)
    shape = input_shape(ctx, type, name, at)
    if isinstance(type, MemRefType):
        return ctx.memory.outside_buffer(ctx, type, name, shape, at)
    lane_class(_plain(type).element)
    return Shaped(shape, lambda where: input_lane(ctx, type, name, (*at, *where)))


def anywhere(shape: Position) -> Position:
    """An unknown position, the same for each shape of this rank."""
    return tuple(unknown(Symbol(("any", axis), 64, "lane")) for axis in range(len(shape)))


def lane_terms(lane: Lane) -> tuple[Term, ...]:
    """The terms that tell a lane from others. All poison is alike."""
    return tuple(t for bits, bad in lane.parts() for t in (bad.select(bits.lift(0), bits), bad))


def fingerprint(datum: Datum) -> Hashable:
    """Equal for two data only if they are plainly the same."""
    if not isinstance(datum, Shaped):
        return lane_terms(datum) if isinstance(datum, Lane) else datum
    lanes = [datum.at(at) for at in few_positions(datum.shape) or [anywhere(datum.shape)]]
    return (*datum.shape, datum.shape_poison, *map(lane_terms, lanes))


def _plain(type: Type) -> Type:
    """Refuses unranked types, and tensors whose encoding may mean something."""
    if type.extras if isinstance(type, ShapedType) else type.element is not type:
        raise unknown_type(type)
    return type


def constant_value(ctx: "Context", attribute: Attribute) -> Datum:
    if isinstance(attribute, (IntegerAttr, FloatAttr)):
        return constant_lane(ctx.scalar_type(attribute.type), attribute.bits)
    if not isinstance(attribute, DenseAttr | SparseAttr) or isinstance(attribute.type, MemRefType):
        raise Unsupported(_why_unread(str(attribute)))
    if any(attribute.type.scalable) and not (type(attribute) is DenseAttr and attribute.is_splat):
        raise Unsupported("a scalable constant that is no splat has no meaning")
    shape = position(static_shape(ctx, attribute.type))
    scalar = ctx.scalar_type(attribute.type)
    if isinstance(attribute, SparseAttr):
        entries = attribute.entries

        def sparse_lane(at: Position) -> Lane:
            lane = constant_lane(scalar, 0)
            for where, element in reversed(entries):
                lane = constant_lane(scalar, element).merge(same(at, position(where)), lane)
            return lane

        return Shaped(shape, sparse_lane)
    elements = attribute.elements or (0,)

    def dense_lane(at: Position) -> Lane:
        number = flatten(at, shape) if len(elements) > 1 else index(0)
        if number.known is not None:
            return constant_lane(scalar, elements[min(number.known, len(elements) - 1)])
        if len(elements) > tables.LONG:
            ctx.spend(len(elements) // tables.LONG)
            return lane_class(scalar).build(
                scalar, lambda n, part: (tables.lookup(elements, n, part.width, number), FALSE)
            )
        ctx.spend(len(elements))
        return pick(number, [constant_lane(scalar, element) for element in elements])

    return Shaped(shape, dense_lane)


def _why_unread(text: str) -> str:
    type = parse_type(text.rpartition(" : ")[2]) if text.startswith("dense<") else None
    if isinstance(type, ShapedType) and lane_count(type) > MAX_CONSTANT_LANES:
        return f"a constant of {type} has more than the limit of {MAX_CONSTANT_LANES:,} lanes"
    return f"the constant {text[:60]} has no meaning"


def poison(ctx: "Context", type: Type) -> Datum:
    if isinstance(type, UnrankedType):
        type = ranked(ctx, type, None)
    if not isinstance(type, ShapedType):
        return poison_lane(ctx.scalar_type(_plain(type)))
    if None in type.shape:
        free = [ctx.choice(DYNAMIC_EXTENT_BITS, "extent").zext(64) for _ in type.shape]
        shape = position([x if n is None else n for n, x in zip(type.shape, free, strict=True)])
    else:
        shape = position(static_shape(ctx, type))
    if isinstance(type, MemRefType):
        return ctx.memory.poison_buffer(ctx, type, shape)
    lane = poison_lane(ctx.scalar_type(type))
    return Shaped(shape, lambda at: lane, TRUE)


def any_lane(ctx: "Context", type: Type, *key: Hashable) -> Lane:
    scalar = ctx.scalar_type(type)
    return lane_class(scalar).build(scalar, lambda _, part: (ctx.choice(part.width, *key), FALSE))


def any_value(ctx: "Context", type: Type) -> Datum:
    if not isinstance(type, ShapedType):
        return any_lane(ctx, _plain(type), type)
    shape = position(static_shape(ctx, type))
    return tabulate(ctx, shape, lambda ctx, at: any_lane(ctx, type, type, at))
