"""The model's memory, with a real buffer for each block in the place of a log of writes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from foldcheck.errors import Unsupported
from foldcheck.ir import FloatType, MemRefType, Type, VectorType
from foldcheck.oracles.refute.interpreter.buffers import WIDEST_WORD, Buffer, Data
from foldcheck.oracles.refute.interpreter.stage import Attitude, Note, word_at
from foldcheck.oracles.refute.interpreter.statements import Scope, Share, Unstageable
from foldcheck.oracles.refute.interpreter.tensors import Tensors, is_few
from foldcheck.semantics.memory.blocks import is_outside
from foldcheck.semantics.memory.liveness import Loan
from foldcheck.semantics.memory.state import Memory, element_view
from foldcheck.semantics.memory.views import MemRef, byte_size, remainder
from foldcheck.semantics.run import Run
from foldcheck.semantics.threads import Use
from foldcheck.terms import FALSE, TRUE, Lane, Position, Shaped, Term
from foldcheck.terms.data import poison_lane
from foldcheck.terms.shaped import index

UNWRITTEN_BYTE = 0x4B
"""What an output finds where nothing was written. As any float, it is large and finite."""
_PAST_THE_END = Unsupported("it reaches past the end of an argument")
_NOT_NESTED = Unsupported("it writes through a view whose elements may meet")


@dataclass
class Allocation:
    buffer: Buffer
    size: Term
    on_stack: bool = False
    freed: Term = FALSE
    types: set[Type] = field(default_factory=set)


class RealMemory(Memory):
    """`global_data(name, type, lanes)` gives what a mutable global holds at the start."""

    def __init__(self, tensors: Tensors, global_data: Callable[[str, Type, int], Data]) -> None:
        super().__init__()
        self.tensors, self.stage, self.global_data = tensors, tensors.stage, global_data
        self.allocations = []  # type: ignore[assignment]
        self.blocks: dict[int, Allocation] = {}
        self.globals: dict[str, MemRef] = {}
        self.changes = 0
        self._parallel: list[tuple[Scope, Scope]] = []

    def copy(self) -> "RealMemory":
        """Each op's results are computed before the next op runs, so none needs an older state."""
        return self

    @property
    def lent(self) -> tuple[Loan, ...]:
        return self._lent

    @lent.setter
    def lent(self, loans: tuple[Loan, ...]) -> None:
        for loan in loans:
            self._require_outlasting(loan.when)
        self._lent = loans

    def mark(self, ctx: Run, block: Term, *, is_alive: bool) -> None:
        self._require_outlasting(ctx.path)
        super().mark(ctx, block, is_alive=is_alive)

    def _require_outlasting(self, guard: Term) -> None:
        """A guard that is kept must not hold the variables of a staged loop, which end with it."""
        if guard.known is None and self.stage.scope is not None:
            raise Unstageable

    def of(self, block: Term) -> Allocation:
        number = self.stage.sure(block, self.tensors.run.running).known
        if number is None:
            raise Unstageable
        if number not in self.blocks:
            # A poison memref, which no defined run accesses.
            return Allocation(Buffer(), index(0))
        return self.blocks[number]

    def add(self, block: int, data: Data) -> None:
        self.blocks[block] = Allocation(self.stage.holding(data), index(len(data.bytes)))

    def unknown_view(self, ctx: Run, type: MemRefType, *_: Any) -> MemRef:
        raise Unsupported(f"unknown code gives a {type}")

    def scramble(self, *_: Any, **__: Any) -> None:
        raise Unsupported("an op with no meaning may write memory")

    def allocate(self, ctx: Run, *layout: Any, on_stack: bool) -> MemRef:
        view = super().allocate(ctx, *layout, on_stack=on_stack)
        buffer = self.stage.allocate(view.end, ctx.running, unwritten_fill(self.stage.attitude))
        self.blocks[view.block.value] = Allocation(buffer, view.end, on_stack)
        return view

    def global_view(
        self,
        ctx: Run,
        element: Type,
        name: str,
        shape: Position,
        alignment: int | None,
        fixed: Shaped | None,
    ) -> MemRef:
        if name in self.globals:
            return self.globals[name]
        with self.outside_loops(ctx):
            view = super().global_view(ctx, element, name, shape, alignment, fixed)
            size = self.stage.value(view.end - view.base)
            if fixed is None:
                lanes = size // byte_size(view.scalar)
                self.add(view.block.value, self.global_data(name, view.scalar, lanes).copy())
            else:
                self.add(view.block.value, Data.filled(size, 0))
                self.fill(ctx, view, fixed)
        self.globals[name] = view
        return view

    @contextmanager
    def outside_loops(self, ctx: Run) -> Iterator[None]:
        state, ctx.path, ctx.alive = (ctx.path, ctx.alive), TRUE, TRUE
        try:
            with self.stage.inside(None):
                yield
        finally:
            ctx.path, ctx.alive = state

    def size_of(self, block: Term) -> Term:
        return self.of(block).size

    def is_on_stack(self, block: Term) -> Term:
        return TRUE if self.of(block).on_stack else FALSE

    def is_freed(self, block: Term) -> Term:
        return self.of(block).freed

    def release(self, ctx: Run, memref: MemRef, *, is_base: bool = False) -> None:
        allocation = self.of(memref.block)
        if allocation.buffer.scope is not self.stage.scope:
            raise Unstageable
        super().release(ctx, memref, is_base=is_base)
        self.releases = ()
        self._free(allocation, ctx.running)

    def leave_scope(self, first: int = 0, when: Term = TRUE) -> None:
        for made in self.allocations[first:]:
            if made.on_stack:
                self._free(self.of(made.number), when)

    def _free(self, allocation: Allocation, when: Term) -> None:
        self.changes += 1
        allocation.freed |= when
        if allocation.freed is TRUE and self.stage.scope is None:
            allocation.buffer = Buffer()

    def misaligned(self, ctx: Run, memref: MemRef, at: Sequence[Term], alignment: int) -> Term:
        """Each block is as well aligned as anything may ask."""
        return remainder(memref.address(at), alignment).ne(0) if alignment > 1 else FALSE

    @contextmanager
    def shared_by(self, first: Scope, last: Scope) -> Iterator[None]:
        """Inside the parallel loop whose dimensions have these bodies."""
        self._parallel.append((first, last))
        try:
            yield
        finally:
            self._parallel.pop()

    def access(self, ctx: Run, memref: MemRef, at: Sequence[Term], use: Use) -> None:
        if ctx.path is FALSE:
            return
        allocation, address = self.of(memref.block), memref.address(at)
        size = byte_size(memref.element)
        self._access(ctx, memref, address, index(size), use)
        if memref.roams:
            room = allocation.size
            strays = ~(address.ult(room) & index(size).ule(room - address))
            if is_outside(memref.block) is TRUE:
                self.stage.stop_if(strays & ctx.running, _PAST_THE_END)
            ctx.undefined_if(strays)
        for scopes in self._parallel:
            if use is Use.ATOMIC or size > WIDEST_WORD or self.stage.scope is None:
                raise Unstageable
            if scopes[0] in self.stage.scope.inside(allocation.buffer.scope):
                place = word_at(address, np.dtype(f"u{size}").type, size)
                guard = self.stage.sure(ctx.running, TRUE)
                share = Share(
                    allocation.buffer, *place, guard, scopes, use is Use.WRITE, Note.UNDEFINED
                )
                self.stage.scope.statements.append(share)

    def _access(self, ctx: Run, memref: MemRef, address: Term, size: Term, use: Use) -> None:
        if ctx.threads and self.stage.scope is not None:
            raise Unstageable
        super()._access(ctx, memref, address, size, use)
        self.accesses = 0

    def _note_liveness(self, ctx: Run, block: Term, use: Use) -> None:
        """The caller's memory is live and writable, and callees keep nothing."""

    def access_all(self, ctx: Run, memref: MemRef, use: Use) -> None:
        if self._parallel:
            self.tensors.each(memref.shape, lambda at: self.access(ctx, memref, at, use))
        else:
            super().access_all(ctx, memref, use)

    def _buffer(self, ctx: Run, view: MemRef) -> Buffer:
        """The bytes of a value are only known well enough for another type if it is an integer."""
        allocation = self.of(view.block)
        allocation.types.add(view.scalar)
        if len(allocation.types) > 1:
            is_lax = self.stage.attitude is Attitude.ALONE
            for type in allocation.types:
                fills = getattr(type, "width", 0) == 8 * byte_size(type)
                if ctx.is_big_endian or not (is_lax or (fills and not isinstance(type, FloatType))):
                    raise Unsupported(f"the bytes of a {type} are read as another type")
        return allocation.buffer

    def read(self, ctx: Run, memref: MemRef, at: Sequence[Term]) -> Any:
        if isinstance(memref.element, VectorType):
            return self.contents(ctx, element_view(memref, at))
        like = poison_lane(memref.scalar)
        return self.stage.load(self._buffer(ctx, memref), memref.address(at), like, ctx.running)

    def write(self, ctx: Run, memref: MemRef, at: Sequence[Term], value: Lane | Shaped) -> None:
        if isinstance(value, Shaped):
            self.fill(ctx, element_view(memref, at), value)
        else:
            self.changes += 1
            self.stage.store(self._buffer(ctx, memref), memref.address(at), value, ctx.running)

    def contents(self, ctx: Run, memref: MemRef) -> Shaped:
        view = memref.scalars()
        buffer, like = self._buffer(ctx, view), poison_lane(view.scalar)
        return Shaped(view.shape, lambda at: self.stage.load(buffer, view.address(at), like))

    def fill(
        self,
        ctx: Run,
        memref: MemRef,
        lanes: Shaped,
        active: Callable[[Position], Term] = lambda at: TRUE,
    ) -> None:
        view = memref.scalars()
        buffer = self._buffer(ctx, view)
        self.changes += 1
        if not is_few(view.shape):
            self.stage.stop_if(ctx.running & ~view.is_nested, _NOT_NESTED)
        (held,) = self.tensors.held([lanes])

        def write(at: Position) -> None:
            self.stage.store(buffer, view.address(at), held.at(at), ctx.running & active(at))

        self.tensors.each(view.shape, write)


def unwritten_fill(attitude: Attitude) -> int | None:
    """If an output differs where unwritten contents are a value, it does where they are poison."""
    return UNWRITTEN_BYTE if attitude.is_target else None
