"""Lanes and shapes that come from outside a function, and the terms that tell data apart."""

from collections.abc import Hashable, Sequence

from foldcheck.errors import Unsupported
from foldcheck.ir import FloatType, MemRefType, ShapedType, Type
from foldcheck.limits import MAX_LANE_BITS
from foldcheck.reasons import Reading
from foldcheck.semantics.assumptions import Part, narrowed
from foldcheck.semantics.constraints import is_scalar
from foldcheck.semantics.custom_dialects import may_be_poison
from foldcheck.semantics.custom_types import valid_lane
from foldcheck.semantics.lanes import static_shape
from foldcheck.semantics.memory.views import MemRef, byte_size
from foldcheck.semantics.run import EXCUSE, Run
from foldcheck.semantics.undef import maybe_undef
from foldcheck.terms import FALSE, Datum, Lane, Position, Shaped, Symbol, Term, any_of, unknown
from foldcheck.terms.aggregates import Aggregate, leaves
from foldcheck.terms.data import Scalar, lane_class, poison_lane
from foldcheck.terms.shaped import few_positions, index


class Excuse(tuple[Hashable, ...]):
    """The name of a value that no witness may depend on."""


def part_of(name: Hashable, number: int) -> Hashable:
    """The name of one of several unknown values."""
    return Excuse([*name, number]) if isinstance(name, Excuse) else Part(name, number)


def symbol(
    name: Hashable, part: Hashable, width: int, role: str, type: Type | None = None
) -> Symbol:
    """One part of the unknown value `name`."""
    return Symbol((name, part), width, EXCUSE if isinstance(name, Excuse) else role, type)


def input_lane(ctx: Run, type: Type, name: Hashable, at: Sequence[Term] = ()) -> Lane:
    """An unknown lane that is a function of `at`. Both sides get the same one for one name."""
    readings = ctx.scenario.options.readings
    never_poison = bool(readings) and ctx.contested(Reading.NO_POISON) is not FALSE
    never_poison |= not may_be_poison(type)

    def source(number: int, part: Scalar) -> tuple[Term, Term]:
        has_integer_bit = isinstance(part, FloatType) and part.format.stores_integer_bit
        if has_integer_bit and ctx.scenario.is_fragment:
            raise Unsupported(f"an unknown {part} has only some of the bit patterns")
        bits = unknown(symbol(name, number, part.width, "data", part), at)
        poison = FALSE if never_poison else unknown(symbol(name, number, 1, "poison"), at)
        if ctx.record.has_undef and part is scalar and not isinstance(name, Excuse):
            bits = maybe_undef(ctx, name, bits)
        return narrowed(ctx, type, name, bits, poison)

    scalar = ctx.scalar_type(type)
    return valid_lane(type, lane_class(scalar).build(scalar, source))


def input_shape(ctx: Run, type: ShapedType, name: Hashable, at: Sequence[Term] = ()) -> Position:
    if None not in type.shape:
        return static_shape(ctx, type)
    if ctx.scenario.widens():
        width = ctx.largest_size.bit_length()
    else:
        ctx.sampled(f"dynamic extents were sampled, below {1 << ctx.scenario.extent_bits}")
        width = max(1, min(ctx.scenario.extent_bits, MAX_LANE_BITS // type.shape.count(None)))
        width = min(width, ctx.largest_size.bit_length())
    shape = tuple(
        unknown(symbol(name, ("extent", axis), width, "extent"), at).zext(64)
        if n is None
        else index(n)
        for axis, n in enumerate(type.shape)
    )
    element = type.element.with_element(ctx.scalar_type(type.element))
    unit = byte_size(element) if isinstance(type, MemRefType) or is_scalar(element) else 1
    ctx.must_fit(shape, unit)
    return shape


def unwritten_lane(ctx: Run, type: Type, name: Hashable, at: Sequence[Term]) -> Lane:
    """A lane that nothing has written: poison, or by another reading some fixed value."""
    scalar = ctx.scalar_type(type)
    is_a_value = ctx.contested(Reading.UNWRITTEN)
    # Poison allows the source all that a value would.
    if is_a_value is FALSE or ctx.stance.is_source:
        return poison_lane(scalar)

    def source(number: int, part: Scalar) -> tuple[Term, Term]:
        return unknown(Symbol(("unwritten", name, number), part.width, "choice"), at), ~is_a_value

    return valid_lane(type, lane_class(scalar).build(scalar, source))


def lane_terms(lane: Lane) -> tuple[Term, ...]:
    """The terms that tell a lane from others. All poison is alike."""
    return tuple(t for bits, bad in lane.parts() for t in (bad.select(bits.lift(0), bits), bad))


def seen_without_state(operands: Sequence[Datum]) -> tuple[list[Term], Term]:
    """The scalars that the simplest callee of a witness reads, and when it gives poison for them.

    One that is given a value in the place of poison may then give anything that it did before.
    """
    at = [term for x in leaves(operands) if isinstance(x, Lane) for term in lane_terms(x)]
    return at, any_of(at[1::2])


def fingerprint(ctx: Run, datum: Datum) -> Hashable:
    """Equal for two data only if they are plainly the same."""
    if isinstance(datum, Aggregate):
        return tuple([fingerprint(ctx, member) for member in datum.members])
    if isinstance(datum, MemRef):
        pointer = datum.block, datum.base, datum.shift, datum.offset
        flaws = datum.poison, datum.forbidden, datum.wrapped
        return (*pointer, *datum.shape, *datum.strides, *flaws)
    if not isinstance(datum, Shaped):
        return lane_terms(datum) if isinstance(datum, Lane) else datum
    # Building a lane may take another fingerprint, whose position must not be taken for this one.
    depth = ctx.record.fingerprints
    axes = range(len(datum.shape))
    anywhere = tuple(unknown(Symbol(("any", depth, axis), 64, "lane")) for axis in axes)
    ctx.record.fingerprints += 1
    try:
        lanes = [datum.at(at) for at in few_positions(datum.shape) or [anywhere]]
    finally:
        ctx.record.fingerprints -= 1
    return (*datum.shape, datum.shape_poison, *map(lane_terms, lanes))
