"""Accesses to some lanes of a vector."""

from collections.abc import Iterator
from typing import Any

from foldcheck.dialects import Context, Unit, attribute, operand, operands, result
from foldcheck.dialects.llvm.accesses import Access, WithAttributes, check_alignment, load, store
from foldcheck.errors import Unsupported
from foldcheck.ir import Type
from foldcheck.ir.aggregates import POINTER
from foldcheck.semantics.memory.llvm_layout import layout_of, stored_size
from foldcheck.semantics.memory.pointers import moved
from foldcheck.semantics.undef import definite, redrawn
from foldcheck.terms import Datum, Shaped
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.shaped import few_positions, index


class Masked(Access):
    """An access to the lanes of a vector that `mask` picks."""

    is_packed = False
    """Whether the lanes that are on lie next to each other in memory."""

    def lanes(self, ctx: Context, where: Any, mask: Shaped, type: Type) -> Iterator[Any]:
        """Each position with its pointer, inside a branch on its bit of the mask."""
        positions = few_positions(mask.shape)
        if positions is None or isinstance(where, Shaped):
            raise Unsupported(f"{self.name} has no meaning on so many lanes", self.name)
        size, passed = layout_of(ctx, type.element).size, index(0)
        if size != stored_size(type.element) and not isinstance(where, Aggregate):
            raise Unsupported(f"a {type} in memory has no meaning", self.name)
        for number, at in enumerate(positions):
            on = definite(ctx, mask.at(at), or_poison=False)
            is_listed = isinstance(where, Aggregate)
            pointer = where.members[number] if is_listed else moved(where, passed * size)
            with ctx.branch(on.bits):
                pointer = definite(ctx, pointer)
                if is_listed or not self.is_packed:
                    aligned = pointer if is_listed else where
                    check_alignment(ctx, aligned, self.alignment, type.element)
                yield at, on.bits, pointer
            passed += on.bits.zext(64) if self.is_packed else 1


class MaskedLoad(Masked, name="llvm.intr.masked.load"):
    where, mask, passthru = operand(), operand(), operands()
    out = result()
    nontemporal = attribute(Unit, default=False)

    def is_valid(self) -> bool:
        return self.where.type.element is POINTER and self.out.type.element is not POINTER

    def meaning(self, ctx: Context, where: Datum, mask: Shaped, passthru: list[Shaped]) -> Shaped:
        type = self.out.type
        other = passthru[0] if passthru else ctx.poison(type)
        lanes = [
            redrawn(ctx, load(ctx, pointer, type.element)).merge(on, other.at(at))
            for at, on, pointer in self.lanes(ctx, where, mask, type)
        ]
        return Shaped.of(mask.shape, lanes)


class Gather(MaskedLoad, name="llvm.intr.masked.gather"):
    pass


class ExpandLoad(MaskedLoad, WithAttributes, name="llvm.intr.masked.expandload"):
    is_packed = True

    def is_valid(self) -> bool:
        return super().is_valid() and WithAttributes.is_valid(self)

    def meaning(self, ctx: Context, where: Datum, mask: Shaped, passthru: list[Shaped]) -> Shaped:
        where, mask, *passthru = self.given(ctx, where, mask, *passthru)
        return super().meaning(ctx, where, mask, passthru)


class MaskedStore(Masked, name="llvm.intr.masked.store"):
    value, where, mask = operand(), operand(), operand()

    def is_valid(self) -> bool:
        return self.where.type.element is POINTER and self.value.type.element is not POINTER

    def meaning(self, ctx: Context, value: Shaped, where: Datum, mask: Shaped) -> None:
        for at, _, pointer in self.lanes(ctx, where, mask, self.value.type):
            store(ctx, pointer, self.value.type.element, value.at(at))


class Scatter(MaskedStore, name="llvm.intr.masked.scatter"):
    pass


class CompressStore(MaskedStore, WithAttributes, name="llvm.intr.masked.compressstore"):
    is_packed = True

    def is_valid(self) -> bool:
        return super().is_valid() and WithAttributes.is_valid(self)

    def meaning(self, ctx: Context, value: Shaped, where: Datum, mask: Shaped) -> None:
        super().meaning(ctx, *self.given(ctx, value, where, mask))
