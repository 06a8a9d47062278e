"""What code that an `llvm.func` calls and cannot see may do, given its attributes.

A proof allows it all that they allow. A witness needs one callee that surely exists, so there it
does little wherever they forbid anything.
"""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from foldcheck.ir import I8, Operation
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.context import Context
from foldcheck.semantics.effects import (
    ARGUMENTS,
    NO_READ,
    NO_WRITE,
    OTHER,
    READS_NOTHING,
    RETURNS,
    WRITES_NOTHING,
    FunctionAttrs,
    about_memory,
    copied_arguments,
    function_attrs,
)
from foldcheck.semantics.function_attributes import is_tail_call, may_constrain_more
from foldcheck.semantics.memory.blocks import is_constant
from foldcheck.semantics.memory.pointers import accessed, moved
from foldcheck.semantics.memory.views import MemRef, blocks_in
from foldcheck.semantics.memory.writes import Overwrite, Place, unknown_contents
from foldcheck.semantics.threads import Use
from foldcheck.semantics.trace import Label, Reach
from foldcheck.semantics.undef import definite
from foldcheck.semantics.uninterpreted import emit_unknown, pure_results
from foldcheck.semantics.unknowns import fingerprint, seen_without_state
from foldcheck.terms import FALSE, TRUE, Datum, Lane, Symbol, Term, any_of, unknown
from foldcheck.terms.aggregates import leaves

ENDING = "ending"
"""The role of an unknown that says, in a witness, whether a call does not return."""
CONSTRAINED = Reason(Ground.UNMODELLED, "an attribute says more of what a callee does")
_NO_RETURN = "a call that does not return"


class Callee:
    """One call. `label` is that of its event, if the callee may do anything."""

    def __init__(
        self,
        ctx: Context,
        op: Operation,
        declared: Operation | None,
        label: Label,
        given: Sequence[Datum],
    ) -> None:
        self.ctx, self.op, self.declared, self.label, self.given = ctx, op, declared, label, given
        self.copied = copied_arguments(op) | copied_arguments(declared)
        self.attrs = function_attrs(op) | function_attrs(declared)
        self.attrs |= {("nocapture", n) for n in self.copied}

    def results(self) -> list[Any]:
        ctx = self.ctx
        for number, datum in enumerate(self.given):
            if ("nocapture", number) not in self.attrs:
                ctx.memory.note_leak(ctx, datum)
        results = self._for_a_witness() if ctx.stance.is_lenient else self._for_a_proof()
        if "noreturn" in self.attrs:
            ctx.undefined_if(TRUE if ctx.stance.is_lenient else FALSE)
            ctx.stop_if(TRUE)
        for number, type in enumerate(self.label.operand_types):
            if ("returned", number) in self.attrs and self.label.result_types == (type,):
                return [self.given[number]]
        return results

    def _writable(self, attrs: FunctionAttrs) -> list[int]:
        """The arguments through which it may write."""
        places = range(len(self.given) * ((NO_WRITE, ARGUMENTS) not in attrs))
        return [n for n in places if (NO_WRITE, n) not in attrs and blocks_in([self.given[n]])]

    def _readable(self, attrs: FunctionAttrs) -> list[int]:
        memory = self.ctx.memory
        if (NO_READ, ARGUMENTS) in attrs or memory.holds_own_pointer is not FALSE:
            return []
        return [
            n
            for n, x in enumerate(self.given)
            if isinstance(x, MemRef) and memory.is_on_stack(x.block) is TRUE
            if (NO_READ, n) not in attrs
        ]

    def _peek(self, number: int) -> Any:
        ctx = self.ctx
        pointer: Any = self.given[number]
        offset = unknown(Symbol((self.label.name, "reads", number), 16, "address")).zext(64)
        place = accessed(ctx, ctx.memory, moved(definite(ctx, pointer), offset), Use.READ)
        return ctx.memory.read(ctx, place, ())

    def _hands_over_the_stack(self) -> Term:
        memory = self.ctx.memory
        given = [x for n, x in enumerate(self.given) if n not in self.copied]
        blocks = [*blocks_in(given), *(x.block for x in memory.exports if x.escapes)]
        return any_of(map(memory.is_on_stack, blocks))

    def _for_a_proof(self) -> list[Any]:
        ctx, attrs = self.ctx, self.attrs
        label = self.label._replace(attrs=attrs)
        is_plain = not any(
            may_constrain_more(x, checks_effects=True) for x in (self.op, self.declared) if x
        )
        if is_tail_call(self.op) and self._hands_over_the_stack() is not FALSE:
            label = label._replace(details=(label.details, "tail"))
        if not (is_plain and attrs >= WRITES_NOTHING) or ctx.is_foreign:
            return self._event(label)
        # As an event it may be given better operands, so a second attempt takes it for one.
        ctx.scenario.can_regroup = True
        if ctx.scenario.regroups:
            return self._event(label)
        if attrs >= READS_NOTHING and not blocks_in(self.given):
            key = label.name, label.operand_types, label.details, attrs
            if not attrs >= RETURNS:
                seen = tuple(fingerprint(ctx, x) for x in self.given if not isinstance(x, Lane))
                at, _ = seen_without_state([x for x in self.given if isinstance(x, Lane)])
                # If it unwinds, the caller sees memory.
                ending = Label(_NO_RETURN, (), (), key, "nounwind" not in attrs, attrs=attrs)
                stops = unknown(Symbol((key, seen, "stops"), 1, "data"), at)
                self._stop_if(stops, ending)
            return pure_results(ctx, self.op, key, self.given, is_repeatable=True)
        is_used = any(map(ctx.users_of, self.op.results))
        if ctx.stance.is_source and attrs >= RETURNS and not is_used:
            # An attribute such as `noundef` still looks at the result, so poison will not do.
            return [ctx.unknown(type, ctx.scenario.fresh_name()) for type in label.result_types]
        # With the same arguments and memory, a callee that only reads does the same again.
        # On another thread it may race.
        same = label, ctx.running, ctx.threads, *(fingerprint(ctx, x) for x in self.given)
        if (results := ctx.trace.answers.get((same, ctx.effects))) is None:
            results = self._event(label)
            ctx.trace.answers = ctx.trace.answers | {(same, ctx.effects): results}
        return results

    def _event(self, label: Label) -> list[Any]:
        ctx, attrs = self.ctx, self.attrs
        if not about_memory(attrs) and not ctx.memory.borrowed:
            return emit_unknown(ctx, label, self.given)
        kept = [x for n, x in enumerate(self.given) if ("nocapture", n) not in attrs]
        written = blocks_in([self.given[n] for n in self._writable(attrs)])
        reach = Reach((NO_WRITE, OTHER) not in attrs, written, blocks_in(kept))
        return emit_unknown(ctx, label, self.given, reach)

    def _stop_if(self, condition: Term, label: Label | None) -> None:
        if condition is not FALSE:
            with self.ctx.branch(condition):
                if label:
                    self.ctx.emit(label, reach=Reach(False, (), ()))
                self.ctx.stop_if(TRUE)

    def _for_a_witness(self) -> list[Any]:
        """The caller's function attributes bind its callees too."""
        ctx, caller = self.ctx, self.ctx.program.function
        own = function_attrs(caller)
        is_bound = bool(about_memory(own))
        attrs = self.attrs | (own & (RETURNS | WRITES_NOTHING | {"mustprogress"}))
        is_event = not attrs >= WRITES_NOTHING - {(NO_WRITE, ARGUMENTS)}
        is_free = not (is_bound or about_memory(attrs))
        written = [] if is_bound else self._writable(attrs)
        returned = frozenset(x for x in attrs if isinstance(x, tuple) and x[0] == "returned")
        # Both sides must meet the same callee.
        read = [] if is_free or ctx.stance.is_concrete else self._readable(attrs)
        kind = is_event, is_free, written, read, returned
        is_same = ctx.scenario.callees.setdefault(self.label.name, kind) == kind
        is_plain = is_free and not function_attrs(self.op) and not function_attrs(self.declared)
        ctx.assume(
            TRUE if is_same and (is_plain or not ctx.stance.is_concrete) else FALSE, CONSTRAINED
        )
        if is_tail_call(self.op) and ctx.stance.is_source and not ctx.stance.is_concrete:
            ctx.assume(~self._hands_over_the_stack(), CONSTRAINED)
        elif is_tail_call(self.op) and is_free and not ctx.stance.is_concrete:
            ctx.undefined_if(any_of(map(ctx.memory.is_on_stack, blocks_in(self.given))))
        label, count = self.label._replace(is_tame=True), ctx.trace.count
        if is_free:
            results = ctx.emit(label, self.given)
        else:
            # Of its pointers, it only reads a byte through those to the stack.
            rows = zip(label.operand_types, self.given, strict=True)
            types, plain = [*zip(*[x for x in rows if not blocks_in(x[1:])], strict=True)] or (
                (),
                (),
            )
            types, plain = (*types, *[I8] * len(read)), (*plain, *map(self._peek, read))
            if not is_event:
                return self._without_event(attrs, plain, written)
            results = ctx.emit(label._replace(operand_types=types, touches_memory=False), plain)
            self._write(written, [count], FALSE)
        if not (ctx.stance.is_concrete or ctx.stance.has_stateless_callees or ctx.threads):
            self._end(attrs, "event", [count], None)
        return results

    def _without_event(
        self, attrs: FunctionAttrs, plain: Sequence[Datum], written: list[int]
    ) -> list[Any]:
        """A function of its scalars. Given poison, it is undefined in the source if it may be."""
        ctx, name = self.ctx, (self.label.name, self.label.operand_types)
        at, spoilt = seen_without_state(plain)
        if "speculatable" not in attrs:
            fails = unknown(Symbol((name, "undefined"), 1, ENDING), at)
            ctx.undefined_if(fails | spoilt)
            attrs |= {"willreturn"} if "mustprogress" in attrs else set()
            self._end(attrs, name, at, Label(_NO_RETURN, is_tame=True))
        self._write(written, at, spoilt)
        return pure_results(ctx, self.op, name, plain)

    def _end(
        self, attrs: FunctionAttrs, name: Hashable, at: list[Term], label: Label | None
    ) -> None:
        hangs, unwinds = (unknown(Symbol((name, x), 1, ENDING), at) for x in ("hangs", "unwinds"))
        for word, does in (("willreturn", hangs), ("nounwind", unwinds)):
            self.ctx.undefined_if(does if word in attrs else FALSE)
        self._stop_if(FALSE if attrs >= RETURNS else hangs | unwinds, label)

    def _write(self, written: list[int], at: list[Term], spoilt: Term) -> None:
        """It fills the block of each of these arguments."""
        ctx = self.ctx

        def lane(number: int, pointer: MemRef, ctx: Any, place: Place) -> Lane:
            there = place._replace(address=place.address - pointer.base)
            name = self.label.name, "writes", number, tuple(x.width for x in at)
            return unknown_contents(ctx, there, name, *at).poison_if(spoilt)

        for number in written:
            for pointer in leaves([self.given[number]])[:1]:
                if isinstance(pointer, MemRef):
                    guard = ctx.path & ~is_constant(pointer.block)
                    ctx.undefined_if(pointer.poison)
                    fill = partial(lane, number, pointer)
                    ctx.memory.writes += (Overwrite(pointer.block.eq, fill, None, guard),)
