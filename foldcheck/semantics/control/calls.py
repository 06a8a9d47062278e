"""Calls. A function with a body and no promises is run, and a call of any other is an event."""

from collections.abc import Sequence
from typing import Any

from foldcheck.ir import Operation, Type
from foldcheck.ir.operations import type_of
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.unrolling import merged, or_poison
from foldcheck.semantics.function_attributes import (
    FUNCTIONS,
    OF_ARGUMENTS,
    OF_RESULTS,
    is_declared_pure,
    may_promise_more,
    promises_only_values,
    speaks_only_of_values,
    trusting,
    without_meaning,
)
from foldcheck.semantics.trace import Label
from foldcheck.semantics.uninterpreted import emit_unknown, pure_results
from foldcheck.terms import FALSE, Datum, Term
from foldcheck.terms.comparisons import SELECT
from foldcheck.terms.tokens import Token

_OPEN_RECURSION = 3
_MAX_RECURSION = 24
_POINTER_BITS = 32
_RECURSION = Reason(Ground.LOOP, "only inputs that recurse a few times were tried")
_PROMISED = Reason(Ground.UNMODELLED, "an attribute says more of what a callee does")


def call(ctx: Context, op: Operation, name: str, arguments: Sequence[Datum]) -> list[Any]:
    """`op` is the call, whose last operands are the arguments."""
    callee = ctx.symbol(name)
    types = tuple(map(type_of, op.operands[len(op.operands) - len(arguments) :]))
    arguments = trusting(ctx, op, OF_ARGUMENTS, arguments)
    if callee is not None:
        arguments = trusting(ctx, callee, OF_ARGUMENTS, arguments)
    # An attribute may speak of what goes in, what is accessed and what comes out.
    is_plain = ctx.stance.is_lenient or all(promises_only_values(x) for x in (op, callee) if x)
    # One of the caller may change what the ops in it mean, as a floating-point mode does.
    is_plain &= ctx.stance.is_lenient or speaks_only_of_values(ctx.program.function)
    if callee and callee.name in FUNCTIONS and any(callee.regions) and is_plain:
        results = _run(ctx, op, callee, name, arguments)
    else:
        results = _external(ctx, op, callee, name, arguments, types)
    results = trusting(ctx, op, OF_RESULTS, results)
    return results if callee is None else trusting(ctx, callee, OF_RESULTS, results)


def _attributes(op: Operation) -> frozenset[object]:
    return frozenset(without_meaning(op).items())


def _external(
    ctx: Context,
    op: Operation,
    callee: Operation | None,
    name: str,
    arguments: Sequence[Datum],
    types: tuple[Type, ...],
) -> list[Any]:
    ctx.relies_on(name)
    if ctx.stance.is_lenient and any(may_promise_more(x) for x in (op, callee) if x):
        ctx.assume(FALSE, _PROMISED)
    if callee is None or not is_declared_pure(callee):
        return _as_event(ctx, op, f"the call of @{name}", arguments, types)
    return pure_results(ctx, op, (name, _details(ctx, op)), arguments)


def _details(ctx: Context, op: Operation) -> frozenset[object]:
    """No witness rests on a change of attributes alone."""
    return frozenset() if ctx.stance.is_lenient else _attributes(op)


def _as_event(
    ctx: Context, op: Operation, name: str, given: Sequence[Datum], types: tuple[Type, ...]
) -> list[Any]:
    outputs = tuple(map(type_of, op.results))
    return emit_unknown(ctx, Label(name, types, outputs, _details(ctx, op), True), given)


def _run(
    ctx: Context, op: Operation, callee: Operation, name: str, arguments: Sequence[Datum]
) -> list[Any]:
    paths = [path for running, path in ctx.calls if running == name]
    if len(set(paths)) > _OPEN_RECURSION or len(paths) > _MAX_RECURSION:
        ctx.assume(FALSE, _RECURSION)
    if ctx.running is FALSE:
        return or_poison(ctx, None, op.results)
    caller, allocations = (ctx.data, ctx.surroundings, ctx.calls), len(ctx.memory.allocations)
    ctx.data, ctx.surroundings, ctx.calls = {}, (), (*ctx.calls, (name, ctx.path))
    try:
        given = ctx.run_function(callee, arguments)
    finally:
        ctx.data, ctx.surroundings, ctx.calls = caller
    ctx.memory.leave_scope(allocations)
    return or_poison(ctx, given, op.results)


def pointer_to(ctx: Context, name: str) -> Token:
    ctx.record.function_pointers.add(name)
    return Token.of(ctx.scenario.number_of(name), _POINTER_BITS)


def call_through(ctx: Context, op: Operation, pointer: Term, given: Sequence[Datum]) -> list[Any]:
    """Follows a pointer that is plainly one of a few functions. Any other call is an event."""
    names = list(ctx.scenario.symbols)
    if pointer.known is not None and pointer.known < len(names):
        return call(ctx, op, names[pointer.known], given)
    if pointer.op is not SELECT:
        types = tuple(map(type_of, op.operands))
        return _as_event(ctx, op, "an indirect call", [Token(pointer), *given], types)
    condition, chosen, other = pointer.args
    with ctx.branch(condition):
        first = call_through(ctx, op, chosen, given)
    with ctx.branch(~condition):
        second = call_through(ctx, op, other, given)
    return merged(condition, first, second)
