"""Calls and returns. A function with a body is run; a call of any other is an event."""

from collections.abc import Sequence
from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    Context,
    Op,
    Unit,
    attribute,
    instance_of,
    operand,
    operands,
    result,
    results,
)
from foldcheck.ir import SymbolAttr, types_of
from foldcheck.semantics.control.unrolling import merged, or_poison
from foldcheck.terms import FALSE, TRUE, Datum, Term
from foldcheck.terms.comparisons import SELECT
from foldcheck.terms.tokens import Token

_OPEN_RECURSION = 3
_MAX_RECURSION = 24
_TOKEN_BITS = 32


class Return(Op, name="func.return"):
    terminator = True
    values = operands()


class Calling(Op):
    lanewise = False
    outs = results()
    arg_attrs = attribute(AnyAttribute, default=None)
    res_attrs = attribute(AnyAttribute, default=None)

    def call(self, ctx: Context, name: str, arguments: Sequence[Datum]) -> list[Any]:
        program = ctx.program
        callee = program.function if name == program.name else program.symbols.get(name)
        if callee is None or callee.name != "func.func" or not any(callee.regions):
            return self.as_event(ctx, f"the call of @{name}", arguments)
        paths = ctx.record.notes.setdefault("calls", {}).setdefault(name, [])
        is_deep = len(set(paths)) > _OPEN_RECURSION or len(paths) > _MAX_RECURSION
        ctx.assume(FALSE if is_deep else TRUE, "only inputs that recurse a few times were tried")
        if ctx.running is FALSE:
            return or_poison(ctx, None, self.outs)
        caller, allocations = ctx.data, len(ctx.memory.allocations)
        ctx.data = {}
        paths.append(ctx.path)
        try:
            given = ctx.run(callee.regions[0], arguments)
        finally:
            ctx.data = caller
            paths.pop()
        ctx.memory.leave_scope(allocations)
        return or_poison(ctx, given, self.outs)

    def as_event(self, ctx: Context, name: str, given: Sequence[Datum]) -> list[Any]:
        types = types_of(self.operation.operands)[len(self.operation.operands) - len(given) :]
        outputs = types_of(self.outs)
        return ctx.events.emit(ctx, name, given, types, outputs, touches_memory=True)


class Call(Calling, name="func.call"):
    arguments = operands()
    callee = attribute(instance_of(SymbolAttr))
    no_inline = attribute(Unit, default=False)

    def meaning(self, ctx: Context, arguments: list[Datum]) -> list[Datum]:
        return self.call(ctx, self.callee.name, arguments)


class Constant(Op, name="func.constant"):
    out = result()
    value = attribute(instance_of(SymbolAttr))

    def meaning(self, ctx: Context) -> Token:
        numbers = ctx.scenario.shared.setdefault(self.name, {})
        return Token.of(numbers.setdefault(self.value.name, len(numbers)), _TOKEN_BITS)


class CallIndirect(Calling, name="func.call_indirect"):
    callee, arguments = operand(), operands()

    def meaning(self, ctx: Context, callee: Token, arguments: list[Datum]) -> list[Datum]:
        ctx.undefined_if(callee.poison)
        return self._call_token(ctx, callee.bits, arguments)

    def _call_token(self, ctx: Context, token: Term, arguments: list[Datum]) -> list[Any]:
        names = list(ctx.scenario.shared.get(Constant.name, ()))
        if token.known is not None and token.known < len(names):
            return self.call(ctx, names[token.known], arguments)
        if token.op is not SELECT:
            return self.as_event(ctx, "an indirect call", [Token(token), *arguments])
        condition, chosen, other = token.args
        with ctx.branch(condition):
            first = self._call_token(ctx, chosen, arguments)
        with ctx.branch(~condition):
            second = self._call_token(ctx, other, arguments)
        return merged(condition, first, second)
