"""Loads, stores, atomic updates and copies. An ordered load or store has no meaning."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial, reduce
from typing import Any

from foldcheck.dialects import (
    AnyInteger,
    Context,
    Kind,
    Op,
    Types,
    Unit,
    attribute,
    enum,
    numbered,
    operand,
    result,
    same_type,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.llvm.allocations import Alignment
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, I8, FloatType, IntegerType, Type, VectorType, integer_attr
from foldcheck.ir.aggregates import POINTER, member_types
from foldcheck.reasons import Reading
from foldcheck.semantics.constraints import is_fixed_integer, is_float
from foldcheck.semantics.control.atomics import update_atomically
from foldcheck.semantics.control.volatile import volatile
from foldcheck.semantics.function_attributes import OF_ARGUMENTS, only_of_values, trusting
from foldcheck.semantics.lanes import static_shape
from foldcheck.semantics.memory.llvm_layout import (
    layout_of,
    require_usual_pointers,
    stored_size,
    widest_layout,
)
from foldcheck.semantics.memory.overlaps import overlap
from foldcheck.semantics.memory.pointers import (
    accessed,
    load_pointer,
    moved,
    store_pointer,
    view_at,
)
from foldcheck.semantics.memory.state import ESCAPES_IN_MEMORY
from foldcheck.semantics.memory.views import MemRef, byte_size
from foldcheck.semantics.threads import Use
from foldcheck.semantics.undef import begin, definite, redrawn, undef_lane, varies
from foldcheck.terms import Datum, Int, Lane, Shaped
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.shaped import few_positions, index

NotAtomic = numbered("not_atomic")
NotVolatile = enum({integer_attr(False, I1): False})
_ORDERINGS = {2: "monotonic", 4: "acquire", 5: "release", 6: "acq_rel", 7: "seq_cst"}
Ordering = enum({integer_attr(number): name for number, name in _ORDERINGS.items()})
_Set = Kind(Unit.read)
_OfArguments = Kind(lambda given: given, [])
Number = Types(lambda type: is_fixed_integer(type) or is_float(type))


def check_alignment(ctx: Context, pointer: MemRef, stated: int, type: Type) -> None:
    """With none stated, the target's own holds, which is at most that of the type's size."""
    misaligned = partial(ctx.memory.misaligned, ctx, pointer, ())
    if stated:
        ctx.undefined_if(misaligned(stated))
    else:
        ctx.perhaps_undefined_if(misaligned(layout_of(ctx, type).alignment), Reading.MISALIGNED)
        ctx.undefined_for_a_witness_if(
            misaligned(widest_layout(ctx, type).alignment), Reading.MISALIGNED
        )


def _members(ctx: Context, pointer: MemRef, type: Type) -> Iterator[tuple[MemRef, Type]]:
    members, layout = member_types(type) or (), layout_of(ctx, type)
    for number, member in enumerate(members):
        offset = layout.offsets[number] if layout.offsets else number * layout_of(ctx, member).size
        yield moved(pointer, index(offset)), member


def _padding(ctx: Context, pointer: MemRef, type: Type, use: Use) -> list[MemRef]:
    """The bytes between and after an aggregate's members. A memref's are no part of its value."""
    if isinstance(type, VectorType) or pointer.roams:
        return []
    gaps, members = [], list(_members(ctx, pointer, type))
    starts = [start.base for start, _ in members] + [pointer.base + layout_of(ctx, type).size]
    for (start, member), limit in zip(members, starts[1:], strict=True):
        is_nested = member_types(member) is not None and not isinstance(member, VectorType)
        end = moved(start, index(layout_of(ctx, member).size if is_nested else stored_size(member)))
        if (size := limit - end.base).known != 0:
            gaps.append(accessed(ctx, ctx.memory, view_at(end, I8, (size,)), use))
    return gaps


def _view(ctx: Context, pointer: MemRef, type: Type) -> MemRef:
    """An integer of three, five or more odd bytes is seen as those, unless a memref pads it."""
    scalar = type.element
    if isinstance(scalar, IntegerType | FloatType):
        size = stored_size(scalar)
        if isinstance(type, VectorType) and scalar.width == 8 * byte_size(scalar):
            return view_at(pointer, scalar, static_shape(ctx, type))
        if type is scalar and (size == byte_size(scalar) or pointer.roams):
            return view_at(pointer, scalar)
        if type is scalar and is_fixed_integer(type) and scalar.width == 8 * size:
            return view_at(pointer, I8, (index(size),))
    raise Unsupported(f"a {type} in memory has no meaning", cause="a type that does not fill bytes")


def load(ctx: Context, pointer: MemRef, type: Type) -> Any:
    if type is POINTER:
        require_usual_pointers(ctx)
        return load_pointer(ctx, ctx.memory, pointer)
    if member_types(type) is not None:
        _padding(ctx, pointer, type, Use.READ)
        return Aggregate(load(ctx, *member) for member in _members(ctx, pointer, type))
    view = accessed(ctx, ctx.memory, _view(ctx, pointer, type), Use.READ)
    if not view.shape:
        return ctx.memory.read(ctx, view, ())
    if isinstance(type, VectorType):
        return ctx.memory.contents(ctx, view)
    parts = [ctx.memory.read(ctx, view, at) for at in few_positions(view.shape) or ()]
    parts = parts[::-1] if ctx.is_big_endian else parts
    return reduce(lambda low, x: Int(x.bits.above(low.bits), x.poison | low.poison), parts)


def store(ctx: Context, pointer: MemRef, type: Type, value: Any) -> None:
    if type is POINTER:
        require_usual_pointers(ctx)
        store_pointer(ctx, ctx.memory, pointer, value)
    elif isinstance(value, Aggregate):
        for member, part in zip(_members(ctx, pointer, type), value.members, strict=True):
            store(ctx, *member, part)
        for gap in _padding(ctx, pointer, type, Use.WRITE):
            begin(ctx)
            # Passes leave padding as it was, which may be poison.
            is_free = ctx.permitted(Reading.UNWRITTEN)
            filler = Shaped(gap.shape, lambda at: undef_lane(ctx, I8))
            ctx.memory.fill(ctx, gap, filler.poison_if(is_free))
    elif not (view := accessed(ctx, ctx.memory, _view(ctx, pointer, type), Use.WRITE)).shape:
        ctx.memory.write(ctx, view, (), value)
    else:
        if isinstance(value, Int):
            parts = [Int(value.bits.extract(n, 8), value.poison) for n in range(0, value.width, 8)]
            value = Shaped.of(view.shape, parts[::-1] if ctx.is_big_endian else parts)
        ctx.memory.fill(ctx, view, value)


class Access(Op):
    lanewise = False
    alignment = attribute(Alignment, default=0)


class PlainAccess(Access):
    ordering = attribute(NotAtomic, default="not_atomic")
    nontemporal = attribute(Unit, default=False)
    is_volatile = attribute(_Set, name="volatile_", default=False)

    def perform(self, ctx: Context, access: Callable[[], Any], *operands: Datum) -> Any:
        return volatile(ctx, self.operation, operands, access) if self.is_volatile else access()


class Load(PlainAccess, name="llvm.load"):
    pointer = operand(POINTER)
    out = result()

    def meaning(self, ctx: Context, pointer: MemRef) -> Any:
        pointer = definite(ctx, pointer)

        def access() -> Any:
            check_alignment(ctx, pointer, self.alignment, self.out.type)
            return load(ctx, pointer, self.out.type)

        return self.perform(ctx, access, pointer)


class Store(PlainAccess, name="llvm.store"):
    value, pointer = operand(), operand(POINTER)

    def meaning(self, ctx: Context, value: Datum, pointer: MemRef) -> None:
        pointer = definite(ctx, pointer)

        def access() -> None:
            check_alignment(ctx, pointer, self.alignment, self.value.type)
            store(ctx, pointer, self.value.type, value)

        self.perform(ctx, access, value, pointer)


class Atomic(Access):
    def update(
        self, ctx: Context, pointer: MemRef, type: Type, change: Callable[[Any], Any], kind: Any
    ) -> Any:
        pointer = definite(ctx, pointer)
        check_alignment(ctx, pointer, self.alignment, type)
        view = accessed(ctx, ctx.memory, view_at(pointer, type), Use.ATOMIC)
        return update_atomically(ctx, view, (), change, kind)


_UPDATES: dict[str, Callable[..., Any]] = {
    "xchg": lambda old, new: new,
    "add": lambda old, new: old + new,
    "sub": lambda old, new: old - new,
    "and": lambda old, new: old & new,
    "nand": lambda old, new: ~(old & new),
    "or": lambda old, new: old | new,
    "xor": lambda old, new: old ^ new,
    "max": Int.smax,
    "min": Int.smin,
    "umax": Int.umax,
    "umin": Int.umin,
    "fadd": floats.add,
    "fsub": floats.sub,
    "fmax": floats.maxnum,
    "fmin": floats.minnum,
    "uinc_wrap": lambda old, new: old.uge(new).select(old - old, old + 1),
    "udec_wrap": lambda old, new: ((old == 0) | old.ugt(new)).select(new, old - 1),
    "usub_cond": lambda old, new: old.uge(new).select(old - new, old),
    "usub_sat": lambda old, new: old - old.umin(new),
    "fmaximum": floats.maximum,
    "fminimum": floats.minimum,
}
_COMMUTING = ("add", "sub", "and", "or", "xor", "max", "min", "umax", "umin")


class AtomicRMW(Atomic, name="llvm.atomicrmw"):
    T = same_type(Number)
    pointer, value = operand(POINTER), operand(T)
    out = result(T)
    kind = attribute(numbered(*_UPDATES), name="bin_op")
    ordering = attribute(Ordering)

    @property
    def unread(self) -> Hashable:
        """The ordering of `memref.atomic_rmw` is the one that the model has."""
        return None if self.ordering == "acq_rel" else self.ordering

    def is_valid(self) -> bool:
        return self.kind == "xchg" or self.kind.startswith("f") == is_float(self.value.type)

    def meaning(self, ctx: Context, pointer: MemRef, value: Lane) -> Any:
        given = (ctx,) * self.kind.startswith("f")

        def change(old: Lane) -> Any:
            return _UPDATES[self.kind](*given, old, value)

        kind = self.kind if self.kind in _COMMUTING else None
        return self.update(ctx, pointer, self.value.type, change, kind)


class CmpXchg(Atomic, name="llvm.cmpxchg"):
    T = same_type(AnyInteger)
    pointer, expected, value = operand(POINTER), operand(T), operand(T)
    out = result()
    success_ordering, failure_ordering = attribute(Ordering), attribute(Ordering)

    @property
    def unread(self) -> Hashable:
        return self.success_ordering, self.failure_ordering

    def meaning(self, ctx: Context, pointer: MemRef, expected: Int, value: Int) -> Aggregate:
        def change(old: Int) -> Int:
            return (old == expected).select(value, old)

        old = self.update(ctx, pointer, self.value.type, change, None)
        return Aggregate([old, old == expected])


class WithAttributes(Op):
    """An intrinsic that keeps the attributes of its arguments."""

    arg_attrs = attribute(_OfArguments, default=None)

    def is_valid(self) -> bool:
        return only_of_values(self.operation, ["llvm.nocapture"])

    def given(self, ctx: Context, *operands: Datum) -> list[Any]:
        return trusting(ctx, self.operation, OF_ARGUMENTS, operands)


class OfBytes(WithAttributes):
    is_volatile = attribute(NotVolatile, name="isVolatile", default=False)

    def row(self, ctx: Context, pointer: MemRef, size: Int, use: Use) -> MemRef:
        ctx.undefined_if(size.poison)
        count = size.bits.zext(max(size.width, 64))
        ctx.undefined_if(~count.ule((1 << 64) - 1))
        with ctx.branch(size.bits.ne(0)):
            pointer = definite(ctx, pointer)
        return accessed(ctx, ctx.memory, view_at(pointer, I8, (count.extract(0, 64),)), use)


class Memset(OfBytes, name="llvm.intr.memset"):
    target, byte, size = operand(POINTER), operand(I8), operand(AnyInteger)

    def meaning(self, ctx: Context, target: MemRef, byte: Int, size: Int) -> None:
        target, byte, size = self.given(ctx, target, byte, size)
        row = self.row(ctx, target, definite(ctx, size, or_poison=False), Use.WRITE)
        # Each byte is a use of its own.
        lanes = Shaped(row.shape, lambda at: redrawn(ctx, byte))
        ctx.memory.fill(ctx, row, lanes if varies(ctx, byte) else Shaped.of(row.shape, [byte]))


class Memmove(OfBytes, name="llvm.intr.memmove"):
    target, source, size = operand(POINTER), operand(POINTER), operand(AnyInteger)
    may_overlap = True

    def meaning(self, ctx: Context, target: MemRef, source: MemRef, size: Int) -> None:
        target, source, size = self.given(ctx, target, source, size)
        size = definite(ctx, size, or_poison=False)
        ctx.assume(~ctx.memory.holds_own_pointer, ESCAPES_IN_MEMORY)
        read, written = (
            self.row(ctx, source, size, Use.READ),
            self.row(ctx, target, size, Use.WRITE),
        )
        if not self.may_overlap:
            ctx.undefined_if(overlap(ctx, read, written) & read.origin.ne(written.origin))
        ctx.memory.fill(ctx, written, redrawn(ctx, ctx.memory.contents(ctx, read)))


class Memcpy(Memmove, name="llvm.intr.memcpy"):
    may_overlap = False
