"""Holds an `llvm.func` to its own function attributes. To break one is undefined.

Where it is not known whether one is broken, the source of a witness is taken to break it, and the
target of a proof is not proved. But where both sides have an attribute and it is in doubt of both,
the target keeps it if the source does: their events are the same.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from foldcheck.ir import Operation, Program
from foldcheck.ir.symbols import is_declaration, paths_in
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.context import Context
from foldcheck.semantics.effects import (
    ARGUMENTS,
    HIDDEN,
    NO_READ,
    NO_WRITE,
    OTHER,
    READS_NOTHING,
    TARGET,
    WRITES_NOTHING,
    FunctionAttrs,
    about_memory,
    function_attrs,
)
from foldcheck.semantics.function_attributes import constrains_only_values
from foldcheck.semantics.memory.blocks import is_global, is_outside
from foldcheck.semantics.memory.views import NO_BASIS, MemRef, blocks_in
from foldcheck.semantics.threads import Use
from foldcheck.terms import FALSE, TRUE, Datum, Term, any_of
from foldcheck.terms.aggregates import leaves

_OF_GLOBALS = Reason(Ground.UNMODELLED, "a real run does not check function attributes")
_NO_EXCUSE = frozenset(["nounwind", "mustprogress", "nocallback", "speculatable"])
"""Code that a witness does not see can always keep these."""


class Breach(NamedTuple):
    """When an attribute is `surely` broken, or perhaps: by the function `itself` or by `others`."""

    surely: Term = FALSE
    itself: Term = FALSE
    others: Term = FALSE


def is_all_llvm(program: Program) -> bool:
    return all(op.dialect == "llvm" for top in program.tops for op in (top, *top.walk()))


def is_llvm_function(function: Operation) -> bool:
    """Only then do LLVM's own rules hold, on undef and on loops with no end."""
    return function.name == "llvm.func" and all(op.dialect == "llvm" for op in function.walk())


def is_free_to_access(program: Program) -> bool:
    """Whether an access that the source lacks can break no attribute unnoticed."""
    function = program.function
    if not constrains_only_values(function, checks_effects=True):
        return False
    if not (attrs := about_memory(function_attrs(function))):
        return True
    has_noalias = any(isinstance(x, tuple) and x[0] == "noalias" for x in attrs)
    has_calls = any(op.name == "llvm.call" for op in function.walk())
    return is_all_llvm(program) and not (has_noalias and has_calls)


def watched(ctx: Context, arguments: Sequence[Datum]) -> list[Datum]:
    """The arguments, with each pointer marked as the basis of those that are made from it."""
    function = ctx.program.function
    attrs = function_attrs(function)
    if not about_memory(attrs):
        return list(arguments)
    if ctx.stance.is_concrete:
        ctx.assume(FALSE if ctx.program.symbols else TRUE, _OF_GLOBALS)
        return list(arguments)
    ctx.memory.uses = ()
    if blocks_in([x for x in arguments if not isinstance(x, MemRef)]):
        # Whether a pointer inside an argument counts as an argument is left open.
        ctx.memory.leaks += ((TRUE, NO_BASIS + len(arguments) + 1),)
    return [
        replace(x, basis=NO_BASIS + number + 1) if isinstance(x, MemRef) else x
        for number, x in enumerate(arguments)
    ]


def hold_to_attributes(ctx: Context, arguments: Sequence[Datum], results: Sequence[Datum]) -> None:
    """Once the function has run."""
    if not (attrs := function_attrs(ctx.program.function)):
        return
    judge = _Judge(ctx, arguments, results)
    for attr in sorted(attrs, key=str):
        breach = judge.breach(attr)
        if ctx.stance.is_excusing:
            others = FALSE if attr in _NO_EXCUSE else breach.others
            ctx.note_undefined(any_of([breach.surely, breach.itself, others]))
        else:
            ctx.note_undefined(breach.surely)
            ctx.record.may_break[attr] = breach.itself, breach.others


def may_capture(ctx: Context) -> bool:
    """Whether the function has run, and its `nocapture` rests on the other side's keeping it."""
    return any(
        isinstance(attr, tuple) and attr[0] == "nocapture" and others is not FALSE
        for attr, (_, others) in ctx.record.may_break.items()
    )


class _Judge:
    def __init__(self, ctx: Context, arguments: Sequence[Datum], results: Sequence[Datum]) -> None:
        self.ctx, self.arguments, self.results = ctx, arguments, results
        self.uses = () if ctx.is_pure else ctx.memory.uses or ()
        self.leaks = () if ctx.is_pure else ctx.memory.leaks
        self.is_seen = is_all_llvm(ctx.program) and not ctx.record.uninterpreted

    def breach(self, attr: Hashable) -> Breach:
        ctx = self.ctx
        if attr == "noreturn":
            return Breach(ctx.alive)
        if isinstance(attr, str):
            return Breach(others=self._by_others(frozenset([attr])) | self._by_calls(attr))
        assert isinstance(attr, tuple)
        word, place = attr
        if word == "returned":
            return Breach(others=FALSE if _returns(ctx.program.function, place) else ctx.alive)
        if word == "nofree":
            return self.breach(word)
        if word == "nocapture":
            given = [x.basis for x in leaves(self.results) if isinstance(x, MemRef)]
            returned = ctx.alive & any_of([basis.eq(place + 1) for basis in given])
            return Breach(FALSE, returned, self._has_leaked(place) if self.is_seen else TRUE)
        if word == "noalias":
            return self._of_noalias(place)
        return self._of_accesses(word, place)

    def _by_others(self, wanted: FunctionAttrs) -> Term:
        """When there is an event that lacks one of these attributes."""
        events = [] if self.ctx.is_pure else self.ctx.trace.events
        # A checkpoint only marks an ordering, which matters to nothing else.
        events = [x for x in events if "nosync" in wanted or not x.label.is_checkpoint]
        found = [x.guard for x in events if not (x.label.is_tame or wanted <= x.label.attrs)]
        return any_of(found) if self.is_seen else TRUE

    def _by_calls(self, word: str) -> Term:
        """Through calls that are no events."""
        program = self.ctx.program
        if word == "nofree" and not self.ctx.is_pure:
            return any_of([when & is_outside(block) for when, block in self.ctx.memory.releases])
        named = {path[0] for op in program.walk() for path in paths_in(op)}
        is_recursive = word == "norecurse" and (program.name in named or self._may_call_back(named))
        return TRUE if is_recursive or word in ("speculatable", "nocallback") else FALSE

    def _may_call_back(self, names: set[str]) -> bool:
        """Even a callee that has no effects may. That of a witness does not."""
        ops = self.ctx.program.walk()
        is_indirect = any(op.name == "llvm.call" and "callee" not in op.attributes for op in ops)
        return not self.ctx.stance.is_lenient and (
            is_indirect
            or any(
                op.name == "llvm.func"
                and is_declaration(op)
                and function_attrs(op).isdisjoint(["norecurse", "nocallback"])
                for op in filter(None, map(self.ctx.symbol, names))
            )
        )

    def _has_leaked(self, place: int | None) -> Term:
        return any_of([when & _is_from(basis, place) for when, basis in self.leaks])

    def _based(self, pointer: MemRef, place: int | None) -> tuple[Term, Term]:
        """When it is surely made from that argument, or from any, and when that is not known."""
        is_named = is_global(pointer.block) is TRUE
        is_open = FALSE if is_named else pointer.basis.eq(0) & self._has_leaked(place)
        return _is_from(pointer.basis, place), is_open

    def _of_accesses(self, word: str, place: str | int) -> Breach:
        ctx, function = self.ctx, self.ctx.program.function
        others = self._by_others(READS_NOTHING if word == NO_READ else WRITES_NOTHING)
        if place in (HIDDEN, TARGET):
            made = () if ctx.is_pure else ctx.memory.allocations
            has_heap = TRUE if any(not x.on_stack for x in made) else FALSE
            return Breach(FALSE, has_heap, others | self._by_calls("nofree"))
        surely, perhaps = [], []
        for when, pointer, use in self.uses:
            if use is not (Use.WRITE if word == NO_READ else Use.READ):
                is_based, is_open = self._based(pointer, place if isinstance(place, int) else None)
                when &= TRUE if isinstance(place, int) else is_outside(pointer.block)
                surely.append(when & (~is_based & ~is_open if place == OTHER else is_based))
                perhaps.append(when & is_open)
        # A function may read what its attributes say it only writes.
        may_read = place in (ARGUMENTS, OTHER) and (NO_WRITE, place) not in function_attrs(function)
        if may_read:
            return Breach(others=any_of([others, *surely, *perhaps]))
        return Breach(any_of(surely), any_of(perhaps), others)

    def _of_noalias(self, place: int) -> Breach:
        surely, perhaps = [], []
        self.ctx.spend(len(self.uses) ** 2 // 16)
        for when, a, b in self._conflicts():
            (first, is_open), (second, is_other_open) = self._based(a, place), self._based(b, place)
            is_unsure = (is_open & (second | is_other_open)) | (is_other_open & first)
            surely.append(when & (first ^ second) & ~is_unsure)
            perhaps.append(when & (is_open | is_other_open))
        others = self._by_others(READS_NOTHING | WRITES_NOTHING)
        return Breach(any_of(surely), any_of(perhaps), others)

    def _conflicts(self) -> Iterator[tuple[Term, MemRef, MemRef]]:
        for (first, a, use), (second, b, other) in combinations(self.uses, 2):
            if (use, other) != (Use.READ, Use.READ) and a.basis is not b.basis:
                meet = (a.base - b.base).ult(b.span) | (b.base - a.base).ult(a.span)
                meet = TRUE if Use.FREE in (use, other) else meet
                yield first & second & a.block.eq(b.block) & meet, a, b


def _is_from(basis: Term, place: int | None) -> Term:
    return basis.ne(0) if place is None else basis.eq(place + 1)


def _returns(function: Operation, place: int) -> bool:
    given = function.regions[0][0].arguments[place]
    return all([*op.operands] == [given] for op in function.walk() if op.name == "llvm.return")
