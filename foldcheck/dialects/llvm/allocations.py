"""Memory on the stack, from the C library, and in globals."""

from typing import Any

from foldcheck.dialects import (
    AnyInteger,
    Context,
    Op,
    attribute,
    instance_of,
    integer,
    operand,
    result,
)
from foldcheck.dialects.llvm.initializers import initial_row
from foldcheck.dialects.llvm.values import constant_of
from foldcheck.dialects.runtime.values import constant_value
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    I8,
    I32,
    UNIT,
    Attribute,
    DenseAttr,
    FloatType,
    IntegerType,
    Operation,
    StringAttr,
    SymbolAttr,
    Type,
    TypeAttr,
    VectorType,
    integer_attr,
    lane_count,
    tensor_type,
)
from foldcheck.ir.aggregates import POINTER, Array, composition
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics import undef
from foldcheck.semantics.constraints import width_of
from foldcheck.semantics.memory.blocks import FIRST_ALLOCATION
from foldcheck.semantics.memory.lifetimes import set_alive
from foldcheck.semantics.memory.llvm_layout import layout_of
from foldcheck.semantics.memory.pointers import pointer_into
from foldcheck.semantics.memory.views import MemRef, byte_size
from foldcheck.terms import Int, Shaped, Symbol, Term, unknown
from foldcheck.terms.shaped import index

Alignment = integer(1, 4, 16)
_SIZE_BITS = 56
_TOO_LARGE = Reason(Ground.UNMODELLED, "an allocation so large that it must fail was not tried")
_READ_OF_A_GLOBAL = frozenset(
    [
        *("addr_space", "alignment", "constant", "dso_local", "global_type", "linkage"),
        *("sym_name", "sym_visibility", "unnamed_addr", "value", "visibility_"),
    ]
)
_LINKAGE = "#llvm.linkage<{}>"
_DEFINITIVE = [
    _LINKAGE.format(name)
    for name in ("private", "internal", "external", "linkonce_odr", "weak_odr")
]


def allocate(ctx: Context, count: Int, unit: int, alignment: int, *, on_stack: bool) -> MemRef:
    count = undef.definite(ctx, count, or_poison=False)
    number = count.bits.zext(max(count.width, 64))
    ctx.assume(number.ult((1 << _SIZE_BITS) // max(unit, 1)), _TOO_LARGE)
    size: Term = number.extract(0, 64) * unit
    made = ctx.memory.allocate(
        ctx, I8, index(0), (size,), (index(1),), alignment, on_stack=on_stack
    )
    undef.begin(ctx)
    ctx.memory.undef_blocks += (made.block,)
    return pointer_into(made.block, made.base)


class Alloca(Op, name="llvm.alloca"):
    count = operand(AnyInteger)
    out = result(POINTER)
    element = attribute(instance_of(TypeAttr), name="elem_type")
    alignment = attribute(Alignment, default=0)

    def meaning(self, ctx: Context, count: Int) -> MemRef:
        size, alignment, _ = layout_of(ctx, self.element.value)
        made = allocate(ctx, count, size, self.alignment or alignment, on_stack=True)
        if LifetimeStart.name in ctx.users_of(self.out):
            set_alive(ctx, made, is_alive=False)
        return made


class LifetimeEnd(Op, name="llvm.intr.lifetime.end"):
    generated = False
    pointer = operand(POINTER)
    is_alive = False

    def is_valid(self) -> bool:
        return bool(self.pointer.owner and self.pointer.owner.name == Alloca.name)

    def meaning(self, ctx: Context, pointer: MemRef) -> None:
        set_alive(ctx, pointer, is_alive=self.is_alive)


class LifetimeStart(LifetimeEnd, name="llvm.intr.lifetime.start"):
    is_alive = True


class StackSave(Op, name="llvm.intr.stacksave"):
    """It gives an allocation of no bytes, which marks where the later ones begin."""

    generated = False
    out = result(POINTER)

    def meaning(self, ctx: Context) -> MemRef:
        return allocate(ctx, Int.of(0, 64), 1, 1, on_stack=True)


class StackRestore(Op, name="llvm.intr.stackrestore"):
    generated = False
    saved = operand(POINTER)

    @property
    def is_local(self) -> bool:
        """What it frees depends on the order of all allocations."""
        return False

    def is_valid(self) -> bool:
        return bool(self.saved.owner and self.saved.owner.name == StackSave.name)

    def meaning(self, ctx: Context, saved: MemRef) -> None:
        ctx.memory.leave_scope(ctx.concrete(saved.block) - FIRST_ALLOCATION + 1, ctx.path)


class AddressOf(Op, name="llvm.mlir.addressof"):
    out = result(POINTER)
    symbol = attribute(instance_of(SymbolAttr), name="global_name")

    def meaning(self, ctx: Context) -> MemRef:
        name = self.symbol.name
        declared = ctx.symbol(name)
        given = declared.attributes if declared and declared.name == "llvm.mlir.global" else {}
        type = given.get("global_type")
        is_here = given.get("addr_space") in (None, integer_attr(0, I32))
        if declared is None or not isinstance(type, TypeAttr) or not is_here:
            raise Unsupported(
                f"@{name} is no global beside the function", cause="a function pointer"
            )
        if str(given.get("linkage")) == _LINKAGE.format("extern_weak"):
            raise Unsupported(f"the address of @{name} may be null", cause="a weak global")
        size, natural, _ = layout_of(ctx, type.value)
        scalar = _scalar_of(type.value)
        shape = (size // byte_size(scalar) + _further_elements(ctx, declared, name),)
        fixed = _contents(ctx, declared, name, scalar, size) if "constant" in given else None
        if fixed is None or not _READ_OF_A_GLOBAL.issuperset(given):
            ctx.relies_on(name)
        if fixed is not None and not _READ_OF_A_GLOBAL.issuperset(given):
            # The attribute may let another value take its place.
            row = tensor_type([size // byte_size(scalar)], scalar)
            fixed = ctx.or_any(fixed, row, ("global", name))
        alignment = Alignment.read(given.get("alignment", UNIT)) or natural
        view = ctx.memory.global_view(ctx, scalar, name, shape, alignment, fixed)
        return pointer_into(view.block, view.base)


def _further_elements(ctx: Context, declared: Operation, name: str) -> Term:
    """The definition that the linker finds may be larger than a global's type says."""
    linkage = str(declared.attributes.get("linkage"))
    is_defined = "value" in declared.attributes or any(declared.regions)
    if linkage in _DEFINITIVE and (is_defined or linkage != _LINKAGE.format("external")):
        return index(0)
    more = unknown(Symbol(("further elements", name), _SIZE_BITS, "extent")).zext(64)
    return ctx.doubted(Reading.PAST_THE_ARGUMENT, [more]).select(more, index(0))


def _scalar_of(type: Type) -> Type:
    """Of an array of numbers that has no padding. Anything else is seen as bytes."""
    while isinstance(parts := composition(type), Array):
        type = parts.element
    is_dense = not isinstance(type, VectorType) or lane_count(type).bit_count() == 1
    scalar = type.element
    is_number = isinstance(scalar, IntegerType | FloatType) and scalar.width.bit_count() == 1
    return scalar if is_dense and is_number and (scalar is type or byte_size(scalar) > 1) else I8


def _contents(ctx: Context, declared: Operation, name: str, scalar: Type, size: int) -> Any:
    """What a constant global holds, as one row."""
    value: Attribute | None = declared.attributes.get("value")
    type = tensor_type([size // byte_size(scalar)], scalar)
    if str(declared.attributes.get("linkage")) not in _DEFINITIVE:
        raise Unsupported(f"what @{name} holds is not known", cause="the value of a global")
    is_open = "externally_initialized" in declared.attributes
    if any(declared.regions) and not is_open:
        return initial_row(ctx, declared, name, scalar, size)
    if value is None or is_open:
        ctx.relies_on(name)
        return ctx.unknown(type, ("global", name))
    if isinstance(value, StringAttr):
        value = DenseAttr(tuple(value.value.encode(errors="surrogateescape")), type)
    if not isinstance(value, DenseAttr):
        stated: Any = declared.attributes["global_type"]
        if stated.value is scalar:
            return Shaped.of([1], [constant_of(ctx, value, scalar)])
    elif (lane_count(value.type), width_of(value.type.element)) == (
        lane_count(type),
        width_of(scalar),
    ):
        return constant_value(ctx, DenseAttr(value.elements, type))
    raise Unsupported(f"the value of @{name} has no meaning", cause="the value of a global")
