"""The value of a constant attribute."""

from foldcheck.errors import Unsupported
from foldcheck.ir import (
    Attribute,
    DenseAttr,
    FloatAttr,
    IntegerAttr,
    MemRefType,
    ShapedType,
    SparseAttr,
    lane_count,
    parse_type,
)
from foldcheck.limits import MAX_CONSTANT_LANES
from foldcheck.semantics.context import Context
from foldcheck.semantics.lanes import static_shape
from foldcheck.terms import FALSE, Datum, Lane, Position, Shaped, tables
from foldcheck.terms.data import constant_lane, lane_class
from foldcheck.terms.shaped import flatten, index, pick, position, same


def constant_value(ctx: Context, attribute: Attribute) -> Datum:
    if isinstance(attribute, (IntegerAttr, FloatAttr)):
        return constant_lane(ctx.scalar_type(attribute.type), attribute.bits)
    if not isinstance(attribute, DenseAttr | SparseAttr) or isinstance(attribute.type, MemRefType):
        raise Unsupported(_why_unread(str(attribute)))
    if any(attribute.type.scalable) and not (type(attribute) is DenseAttr and attribute.is_splat):
        raise Unsupported("a scalable constant that is no splat has no meaning")
    shape = static_shape(ctx, attribute.type)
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
