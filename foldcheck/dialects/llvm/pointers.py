"""Arithmetic on pointers, their comparison, and their addresses."""

from typing import Any

from foldcheck.dialects import (
    AnyInteger,
    Context,
    Integers,
    Op,
    Unit,
    attribute,
    instance_of,
    integer,
    operand,
    operands,
    result,
)
from foldcheck.dialects.arith.comparisons import compare
from foldcheck.errors import Unsupported
from foldcheck.ir import I32, Operation, Type, TypeAttr, Value, VectorType
from foldcheck.ir.aggregates import POINTER, Array, Struct, composition, member_types
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.memory.blocks import is_allocated, is_constant, is_outside
from foldcheck.semantics.memory.llvm_layout import layout_of, require_usual_pointers
from foldcheck.semantics.memory.pointers import has_room, is_null, moved, null_pointer
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.uninterpreted import converted
from foldcheck.terms import FALSE, TRUE, Datum, Int, Shaped, Symbol, Term, any_of, constant, unknown
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.pointers import NULL_BLOCK
from foldcheck.terms.shaped import index
from foldcheck.terms.signed import product_overflows, sum_overflows

_FEW_POINTERS = 3
_DYNAMIC = -(1 << 31)
_IN_BOUNDS, _NO_SIGNED_WRAP, _NO_UNSIGNED_WRAP = 1, 2, 4
_PROVENANCE = Reason(
    Ground.UNMODELLED, "assumed that an integer points into the block that it was computed from"
)


def _lane(datum: Any, number: int) -> Any:
    """Of a vector. A scalar stands for each lane."""
    if isinstance(datum, Aggregate):
        return datum.members[number]
    return datum.at((index(number),)) if isinstance(datum, Shaped) else datum


class GetElementPtr(Op, name="llvm.getelementptr"):
    lanewise = False
    base, indices = operand(), operands()
    out = result()
    element = attribute(instance_of(TypeAttr), name="elem_type")
    constants = attribute(Integers, name="rawConstantIndices")
    no_wrap = attribute(integer(0, 2, 3, 4, 7, type=I32), name="noWrapFlags", default=0)
    inbounds = attribute(Unit, default=False)

    def is_valid(self) -> bool:
        types = [self.base.type, self.out.type]
        are_pointers = all(
            x is POINTER or (x.element is POINTER and member_types(x)) for x in types
        )
        return are_pointers and self.constants.count(_DYNAMIC) == len(self.indices)

    def meaning(self, ctx: Context, base: Datum, indices: list[Datum]) -> Datum:
        if (lanes := member_types(self.out.type)) is None:
            return self._offset(ctx, base, indices)
        rows = [[_lane(x, n) for x in (base, *indices)] for n in range(len(lanes))]
        return Aggregate(self._offset(ctx, first, rest) for first, *rest in rows)

    def _steps(self, ctx: Context, dynamic: list[Int]) -> list[tuple[Int, int]]:
        """Each index, and the bytes that one of it moves."""
        given, steps = iter(dynamic), []
        inside: Array | Struct | None = Array(0, self.element.value)
        for number in self.constants:
            place = next(given) if number == _DYNAMIC else Int.of(number, 64)
            type: Type
            if isinstance(inside, Array):
                type = inside.element
                steps.append((place, layout_of(ctx, type).size))
            elif inside and 0 <= number < len(inside.members):
                steps.append((Int.of(layout_of(ctx, type).offsets[number], 64), 1))
                type = inside.members[number]
            else:
                raise Unsupported("llvm.getelementptr has an index that has no meaning")
            inside = Array(0, type.element) if isinstance(type, VectorType) else composition(type)
        return steps

    def _offset(self, ctx: Context, base: Any, dynamic: list[Any]) -> MemRef:
        flags = self.no_wrap | (_IN_BOUNDS | _NO_SIGNED_WRAP) * self.inbounds
        total, poison, outside = index(0), [base.poison], []
        for place, size in self._steps(ctx, dynamic):
            bits = place.bits.sext(64) if place.width < 64 else place.bits.extract(0, 64)
            step = bits * size
            poison.append(place.poison)
            if flags & _NO_SIGNED_WRAP:
                poison += [sum_overflows(total, step), product_overflows(bits, index(size or 1))]
                poison += [bits.sext(place.width).ne(place.bits)] if place.width > 64 else []
            if flags & _NO_UNSIGNED_WRAP:
                poison += [~bits.ule(bits.mask // (size or 1)), (total + step).ult(total)]
                poison += [bits.zext(place.width).ne(place.bits)] if place.width > 64 else []
            total += step
            if flags and step.known != 0:
                outside.append(step.ne(0) & ~_in_bounds(ctx, base, moved(base, total)))
                poison.append(outside[-1] & _breaks_flags(ctx, flags, base, total))
        leaves = any_of(outside)
        if flags & _NO_UNSIGNED_WRAP:
            poison.append(total.negative & (TRUE if flags & _NO_SIGNED_WRAP else ~leaves))
        return moved(base, total).poison_if(any_of(poison))


def _breaks_flags(ctx: Context, flags: int, base: MemRef, distance: Term) -> Term:
    """Of a step out of a block. No block wraps, but it is not known how near to that one lies."""
    if flags & _IN_BOUNDS:
        return TRUE
    ways = [index(flag) for flag in (_NO_SIGNED_WRAP, _NO_UNSIGNED_WRAP) if flags & flag]
    place = base.block, base.base, distance
    wraps = any_of([ctx.doubted(Reading.PAST_THE_ARGUMENT, [*place, way]) for way in ways])
    # The source of a witness may not count on staying clear of it.
    return wraps | ctx.permitted(Reading.PAST_THE_ARGUMENT)


def _in_bounds(ctx: Context, *pointers: MemRef) -> Term:
    return ~any_of([~has_room(ctx, ctx.memory, pointer, index(0)) for pointer in pointers])


def compare_pointers(ctx: Context, predicate: str, a: MemRef, b: MemRef) -> Int:
    """By their addresses, of which only some facts are known."""
    in_one_block, is_equality = a.block.eq(b.block), predicate in ("eq", "ne")
    require_usual_pointers(ctx)
    for pointer in (a, b):
        ctx.memory.note_leak(ctx, pointer)
    near = compare(predicate, Int(a.base), Int(b.base)).bits
    if is_equality:
        is_known = in_one_block | _are_apart(ctx, a, b)
        near = in_one_block.select(near, TRUE if predicate == "ne" else FALSE)
    else:
        is_known = in_one_block & _in_bounds(ctx, a, b) if predicate[0] == "u" else FALSE
        by_distance = compare(f"s{predicate[1:]}", Int(a.base - b.base), Int.of(0, 64)).bits
        near = a.block.eq(NULL_BLOCK).select(near, by_distance)
        is_known |= in_one_block & (a.base.eq(b.base) | a.block.eq(NULL_BLOCK))
    if is_known is not TRUE:
        addresses = [_compared_address(ctx, pointer) for pointer in (a, b)]
        near = is_known.select(near, compare(predicate, *addresses).bits)
    return Int(near, a.poison | b.poison)


def _is_inside(ctx: Context, pointer: MemRef) -> Term:
    """A pointer to a byte of a live block has an address that none into another such has."""
    is_live = ~ctx.memory.may_be_freed(ctx, pointer.block)
    return is_null(pointer) | (has_room(ctx, ctx.memory, pointer, index(1)) & is_live)


def _are_apart(ctx: Context, a: MemRef, b: MemRef) -> Term:
    """Of pointers into two blocks. Constants may be merged, and other code may point into one."""
    may_be_one = is_constant(a.block) & is_constant(b.block)
    may_be_one |= ctx.memory.may_be_constant(ctx, a, b) | ctx.memory.may_be_constant(ctx, b, a)
    one_is_null = (is_null(a) & _has_address(ctx, b)) | (is_null(b) & _has_address(ctx, a))
    return one_is_null | (_is_inside(ctx, a) & _is_inside(ctx, b) & ~may_be_one)


def _has_address(ctx: Context, pointer: MemRef) -> Term:
    """No block has the address 0, even as its end."""
    return pointer.block.ne(NULL_BLOCK) & _in_bounds(ctx, pointer)


def given_address(ctx: Context, value: Value) -> Int | None:
    """Of a pointer that is null, or was just made of an integer."""
    op = value.owner
    if op and op.name == "llvm.mlir.zero" and value.type is POINTER:
        return Int.of(0, 64)
    if op is None or op.name != IntToPtr.name or value.type is not POINTER:
        return None
    (number,) = ctx.get(op.operands)
    found: Int = number.zext(64) if number.width < 64 else number.trunc(64)
    return found


def _compared_address(ctx: Context, pointer: MemRef) -> Int:
    """An allocation of one side may take the place of the other's only if it has the same size."""
    size = ctx.memory.size_of(pointer.block)
    shift = unknown(Symbol("placement", 32, "address"), [size]).above(constant(0, 32))
    shift = is_allocated(pointer.block).select(shift, index(0))
    return Int(ctx.memory.place_of(ctx, pointer) + shift)


def _rule_out_clashes(ctx: Context, pointer: MemRef) -> None:
    """No caller gives two pointers that are apart and yet have one address."""
    memory = ctx.memory
    for other in (null_pointer(), *memory.numbered[-_FEW_POINTERS:]):
        are_given = is_outside(pointer.block) & (is_outside(other.block) | is_null(other))
        if are_given is not FALSE:
            is_apart = pointer.block.ne(other.block) & _are_apart(ctx, pointer, other)
            clash = memory.place_of(ctx, pointer).eq(memory.place_of(ctx, other))
            ctx.rule_out(are_given & is_apart & clash)
    memory.numbered += (pointer,)


class PtrToInt(Op, name="llvm.ptrtoint"):
    pointer = operand(POINTER)
    out = result(AnyInteger)

    def meaning(self, ctx: Context, pointer: MemRef) -> Int:
        require_usual_pointers(ctx)
        address, width = given_address(ctx, self.pointer), ctx.width(self.out)
        if address is None:
            address = Int(ctx.memory.address_of(ctx, pointer), pointer.poison)
            _rule_out_clashes(ctx, pointer)
        return address.zext(width) if width > 64 else address.trunc(width)


class IntToPtr(Op, name="llvm.inttoptr"):
    address = operand(AnyInteger)
    out = result(POINTER)

    @property
    def is_local(self) -> bool:
        """It looks back to the pointers that its operand was computed from."""
        return False

    def meaning(self, ctx: Context, address: Int) -> Datum:
        require_usual_pointers(ctx)
        if address.bits.known == 0:
            return null_pointer().poison_if(address.poison)
        origins = _origins(self.address)
        if len(origins) != 1 or address.width != 64:
            return converted(ctx, self.operation, [address])[0]
        (origin,) = ctx.get(origins)
        distance = address.bits - ctx.memory.address_of(ctx, origin)
        strays = distance.ne(0) | ~_is_inside(ctx, origin)
        ctx.approximate(Direction.FEWER_INPUTS, _PROVENANCE, ctx.running & strays & ~address.poison)
        return moved(origin, distance).poison_if(address.poison)


def _origins(value: Value) -> list[Value]:
    """The pointers whose addresses an integer is computed from."""
    found: dict[Value, None] = {}
    ops: list[Operation] = [value.owner] if value.owner else []
    for op in ops:
        if op.name == PtrToInt.name:
            found[op.operands[0]] = None
        else:
            ops += [v.owner for v in op.operands if v.owner and v.owner not in ops]
    return list(found)
