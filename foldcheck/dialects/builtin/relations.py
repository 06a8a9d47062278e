"""How a value of one type is held in another, as MLIR's conversions have it.

A relation gives `unrealized_conversion_cast` its meaning, and says which arguments and results
correspond where a pass changes a function's signature. docs/conversions.md lists them.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from foldcheck.dialects import Context
from foldcheck.dialects.arith import float_lanes
from foldcheck.dialects.arith.float_casts import reinterpreted
from foldcheck.dialects.builtin.descriptors import (
    bare_pointer_of,
    described_by,
    descriptor_of,
    descriptor_type,
    memref_of,
)
from foldcheck.dialects.tensor.extents import as_tensor
from foldcheck.dialects.tensor.signatures import may_be_cast
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    MemRefType,
    ShapedType,
    Type,
    VectorType,
    lane_count,
)
from foldcheck.ir.aggregates import POINTER, member_types
from foldcheck.reasons import Reading
from foldcheck.semantics.context import with_rank
from foldcheck.semantics.lanes import static_shape, tabulate_many
from foldcheck.semantics.memory.layouts import memory_space
from foldcheck.semantics.memory.lending import buffer_of, tensor_of
from foldcheck.semantics.memory.views import byte_size
from foldcheck.semantics.rounding import beyond_witness
from foldcheck.terms import Int, Shaped
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.complexes import Complex
from foldcheck.terms.shaped import flatten, index, pick, position, unflatten

Change = Callable[[Context, Any], Any]
_EMULATING_WIDTHS = (8, 32)


class Relation(NamedTuple):
    """`lower` gives a value in the new type, and `lift` takes one back."""

    lower: Change
    lift: Change


_SAME = Relation(lambda ctx, x: x, lambda ctx, x: x)


@lru_cache(maxsize=4096)
def relation(old: Type, new: Type, width: int) -> Relation | None:
    """`width` is that of `index`."""
    if old is new:
        return _SAME
    if isinstance(old, MemRefType):
        return None if memory_space(old) else _of_memref(old, new, width)
    if is_buffered(old, new):
        return _as_buffer(old, new)
    if isinstance(old, ShapedType):
        return None if old.extras else _of_shaped(old, new, width)
    if isinstance(new, VectorType) or member_types(new):
        return _of_parts(old, new, width)
    return _of_scalars(old, new, width)


def is_buffered(old: Type, new: Type) -> bool:
    return [getattr(type, "keyword", "") for type in (old, new)] == ["tensor", "memref"]


def _as_buffer(old: Any, new: Any) -> Relation | None:
    """Bufferization may state more of a result's shape than the tensor's type did."""
    if (
        old.extras
        or memory_space(new)
        or old.element is not new.element
        or not may_be_cast(old, new)
    ):
        return None

    def lower(ctx: Context, tensor: Shaped) -> Any:
        type = new if isinstance(new, MemRefType) else with_rank(new, len(tensor.shape))
        assert isinstance(type, MemRefType)
        if type.rank != len(tensor.shape):
            raise Unsupported(f"a {old} of another rank has no buffer of the type {new}")
        return buffer_of(ctx, as_tensor(ctx, tensor, type), type)

    return Relation(lower, tensor_of)


def _width(type: Type, of_index: int) -> int:
    return of_index if type is INDEX else getattr(type, "width", 0)


def _of_scalars(old: Type, new: Type, width: int) -> Relation | None:
    narrow, wide = _width(old, width), _width(new, width)
    if isinstance(old, IntegerType) and isinstance(new, IntegerType):
        if narrow == wide:
            return _SAME
        if 1 < narrow < wide and wide in _EMULATING_WIDTHS and INDEX not in (old, new):

            def extended(ctx: Context, x: Int) -> Int:
                return x.zext(wide).merge(ctx.contested(Reading.EMULATED_BITS), x.sext(wide))

            return Relation(extended, lambda ctx, x: x.trunc(narrow))
    elif isinstance(old, FloatType) and isinstance(new, IntegerType) and narrow == wide <= 16:
        return Relation(
            lambda ctx, x: Int(x.bits, x.poison),
            lambda ctx, x: reinterpreted(ctx, x.bits, x.poison, old),
        )
    elif isinstance(old, FloatType) and isinstance(new, FloatType) and narrow < wide == 32:
        # Each step in between has kept more precision, so no witness rests on the last.
        return Relation(
            lambda ctx, x: float_lanes.convert(ctx, x, new),
            lambda ctx, x: beyond_witness(ctx, float_lanes.convert(ctx, x, old)),
        )
    return None


def _of_parts(old: Type, new: Type, width: int) -> Relation | None:
    """A complex number as its parts, and a wide integer as its halves."""
    members = member_types(new)
    if isinstance(new, VectorType) and new.shape == (2,) and new.is_static:
        members = (new.element,) * 2
    if members is None or len(members) != 2 or members[0] is not members[1]:
        return None
    held = members[0]
    if isinstance(old, ComplexType) and (part := relation(old.part, held, width)):
        parts = Relation(
            lambda ctx, x: [part.lower(ctx, each) for each in (x.re, x.im)],
            lambda ctx, x: Complex(*[part.lift(ctx, each) for each in x]),
        )
    elif _are_halves(old, held):
        parts = Relation(lambda ctx, x: _halves(x), lambda ctx, x: _whole(*x))
    else:
        return None
    if not isinstance(new, VectorType):
        return Relation(
            lambda ctx, x: Aggregate(parts.lower(ctx, x)), lambda ctx, x: parts.lift(ctx, x.members)
        )
    return Relation(
        lambda ctx, x: Shaped.of([2], parts.lower(ctx, x)),
        lambda ctx, x: parts.lift(ctx, [x.at((index(n),)) for n in (0, 1)]),
    )


def _are_halves(whole: Type, half: Type) -> bool:
    are_integers = all(isinstance(x, IntegerType) and x is not INDEX for x in (whole, half))
    return are_integers and _width(whole, 0) == 2 * _width(half, 0)


def _halves(x: Int) -> list[Int]:
    return [Int(x.bits.extract(n * x.width // 2, x.width // 2), x.poison) for n in (0, 1)]


def _whole(low: Int, high: Int) -> Int:
    return Int(high.bits.above(low.bits), low.poison | high.poison)


def _each(change: Change) -> Change:
    def changed(ctx: Context, x: Shaped) -> Shaped:
        return tabulate_many(ctx, x.shape, lambda ctx, at: [change(ctx, x.at(at))], 1)[0]

    return change if change in _SAME else changed


def _reshaped(ctx: Context, x: Shaped, type: ShapedType) -> Shaped:
    shape = static_shape(ctx, type)
    return Shaped(shape, lambda at: x.at(unflatten(flatten(at, shape), x.shape)))


def _of_shaped(old: ShapedType, new: Type, width: int) -> Relation | None:
    if members := member_types(new):
        return _as_array(old, members, width)
    if isinstance(new, VectorType) and isinstance(old, VectorType):
        is_split = (new.shape, new.scalable) == ((*old.shape, 2), (*old.scalable, False))
        if is_split and _are_halves(old.element, new.element):
            return Relation(
                lambda ctx, x: Shaped(
                    (*x.shape, 2), lambda at: pick(at[-1], _halves(x.at(at[:-1])))
                ),
                lambda ctx, x: Shaped(
                    x.shape[:-1], lambda at: _whole(*[x.at((*at, index(n))) for n in (0, 1)])
                ),
            )
    if not (
        lanes := _SAME
        if old.element is new.element
        else _of_scalars(old.element, new.element, width)
    ):
        return None
    lower, lift = map(_each, lanes)
    if not isinstance(new, ShapedType):
        if new is not new.element or not old.is_static or lane_count(old) != 1:
            return None
        return Relation(
            lambda ctx, x: lanes.lower(ctx, x.at(position([0] * old.rank))),
            lambda ctx, x: Shaped.of([1] * old.rank, [lanes.lift(ctx, x)]),
        )
    if new.extras or new.keyword != old.keyword:
        return None
    if (old.shape, old.scalable) == (new.shape, new.scalable):
        return Relation(lower, lift)
    if new.rank == 1 and old.is_static and new.is_static and lane_count(old) == lane_count(new):
        return Relation(
            lambda ctx, x: _reshaped(ctx, lower(ctx, x), new),
            lambda ctx, x: _reshaped(ctx, lift(ctx, x), old),
        )
    return None


def _row(x: Shaped, number: int) -> Shaped:
    return Shaped(x.shape[1:], lambda at: x.at((index(number), *at)))


def _as_array(old: ShapedType, members: Sequence[Type], width: int) -> Relation | None:
    """An array of its rows, or else of its lanes."""
    count, rest = len(members), old.with_shape(old.shape[1:], old.scalable[1:])
    if len({*members}) != 1 or None in old.shape:
        return None
    has_rows = old.rank > 1 and old.shape[0] == count and not old.scalable[0]
    if has_rows and (row := relation(rest, members[0], width)):

        def lower(ctx: Context, x: Shaped) -> Aggregate:
            return Aggregate(row.lower(ctx, _row(x, n)) for n in range(count))

        def lift(ctx: Context, x: Aggregate) -> Shaped:
            rows = [row.lift(ctx, member) for member in x.members]

            def lane(at: Any) -> Any:
                if at[0].known is not None:
                    return rows[min(at[0].known, count - 1)].at(at[1:])
                return pick(at[0], [each.at(at[1:]) for each in rows])

            return Shaped((count, *rows[0].shape), lane)

        return Relation(lower, lift)
    each = relation(old.element, members[0], width)
    if not (each and old.is_static and lane_count(old) == count):
        return None
    return Relation(
        lambda ctx, x: Aggregate(
            each.lower(ctx, x.at(unflatten(index(n), x.shape))) for n in range(count)
        ),
        lambda ctx, x: Shaped.of(static_shape(ctx, old), [each.lift(ctx, m) for m in x.members]),
    )


def _of_memref(old: MemRefType, new: Type, width: int) -> Relation | None:
    if isinstance(new, MemRefType):
        elements = old.element, new.element
        is_alike = (old.shape, old.extras) == (new.shape, new.extras)
        if not (is_alike and relation(*elements, width)) or len({*map(byte_size, elements)}) > 1:
            return None
        lower, lift = (_viewed_as(element) for element in reversed(elements))
        return Relation(lower, lift)
    if new is POINTER and old.is_static and not old.extras:
        return Relation(
            bare_pointer_of,
            lambda ctx, x: memref_of(ctx, old, x),
        )
    if new is not descriptor_type(old.rank, width):
        return None
    return Relation(
        lambda ctx, x: descriptor_of(ctx, x, width),
        lambda ctx, x: described_by(ctx, old, x),
    )


def _viewed_as(element: Type) -> Change:
    return lambda ctx, x: replace(x, element=element.with_element(ctx.scalar_type(element)))
