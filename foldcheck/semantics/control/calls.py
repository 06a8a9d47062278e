"""Calls. A function with a body and no function attributes is run. Any other call is an event."""

from collections.abc import Sequence
from typing import Any

from foldcheck.ir import Operation, Type
from foldcheck.ir.operations import type_of
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.c_library import is_of_the_c_library
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.callees import CONSTRAINED, Callee
from foldcheck.semantics.control.unrolling import merged, or_poison
from foldcheck.semantics.effects import function_attrs
from foldcheck.semantics.function_attributes import (
    FUNCTIONS,
    OF_ARGUMENTS,
    OF_RESULTS,
    changes_a_call,
    constrains_only_values,
    is_declared_pure,
    is_tail_call,
    may_constrain_more,
    passes_as_declared,
    speaks_only_of_values,
    trusting,
    without_meaning,
)
from foldcheck.semantics.trace import Label
from foldcheck.semantics.uninterpreted import emit_unknown, in_place, pure_results
from foldcheck.terms import FALSE, TRUE, Datum, Term
from foldcheck.terms.comparisons import SELECT
from foldcheck.terms.tokens import Token

_OPEN_RECURSION = 3
_MAX_RECURSION = 24
_POINTER_BITS = 32
_RECURSION = Reason(Ground.LOOP, "only inputs that recurse a few times were tried")
_OF_C = Reason(Ground.UNMODELLED, "LLVM knows what a function of the C library does")


def call(ctx: Context, op: Operation, name: str, arguments: Sequence[Datum]) -> list[Any]:
    """`op` is the call, whose last operands are the arguments."""
    callee = ctx.symbol(name)
    types = tuple(map(type_of, op.operands[len(op.operands) - len(arguments) :]))
    arguments = trusting(ctx, op, OF_ARGUMENTS, arguments)
    if callee is not None:
        arguments = trusting(ctx, callee, OF_ARGUMENTS, arguments)
    # An attribute may speak of what goes in, what is accessed and what comes out.
    is_plain = ctx.stance.is_lenient or all(constrains_only_values(x) for x in (op, callee) if x)
    # One of the caller may change what the ops in it mean, as a floating-point mode does.
    is_plain &= ctx.stance.is_lenient or speaks_only_of_values(ctx.program.function)
    is_plain &= ctx.stance.is_lenient or callee is None or passes_as_declared(op, callee)
    if callee and callee.name in FUNCTIONS and any(callee.regions) and is_plain:
        # Only a witness gets here with such attributes, and it would not heed them.
        is_private = any(("noalias", n) in function_attrs(callee) for n in range(len(types)))
        ctx.assume(FALSE if is_private or changes_a_call(op, callee) else TRUE, CONSTRAINED)
        results = _run(ctx, op, callee, name, arguments)
    else:
        results = _external(ctx, op, callee, name, arguments, types)
    results = trusting(ctx, op, OF_RESULTS, results)
    return results if callee is None else trusting(ctx, callee, OF_RESULTS, results)


def _external(
    ctx: Context,
    op: Operation,
    callee: Operation | None,
    name: str,
    arguments: Sequence[Datum],
    types: tuple[Type, ...],
) -> list[Any]:
    ctx.relies_on(name)
    # In `llvm`, a call has promises of its own, and one that reads no memory may still not return.
    is_bare = ctx.stance.is_lenient or not (op.dialect == "llvm" or _is_in_llvm(ctx))
    if callee is None or not (is_bare and is_declared_pure(callee)):
        is_known = ctx.stance.is_lenient and op.dialect == "llvm" and is_of_the_c_library(name)
        ctx.assume(FALSE if is_known and _is_in_llvm(ctx) else TRUE, _OF_C)
        return unseen(ctx, op, callee, f"the call of @{name}", arguments, types)
    if ctx.stance.is_lenient and any(map(may_constrain_more, (op, callee))):
        ctx.assume(FALSE, CONSTRAINED)
    return pure_results(ctx, op, in_place(ctx, (name, _details(ctx, op))), arguments)


def _details(ctx: Context, op: Operation) -> frozenset[object]:
    """No witness rests on a change of attributes alone."""
    if ctx.stance.is_lenient:
        return frozenset()
    effects = () if _is_in_llvm(ctx) else (*function_attrs(op), *["tail"] * is_tail_call(op))
    return frozenset([*without_meaning(op).items(), *effects])


def _is_in_llvm(ctx: Context) -> bool:
    """Both sides are then of that kind, so they read their calls alike."""
    return ctx.program.function.name == "llvm.func"


def unseen(
    ctx: Context,
    op: Operation,
    callee: Operation | None,
    name: str,
    given: Sequence[Datum],
    types: tuple[Type, ...],
) -> list[Any]:
    label = Label(name, types, tuple(map(type_of, op.results)), _details(ctx, op), True)
    is_read = _is_in_llvm(ctx)
    if ctx.stance.is_lenient and any(
        may_constrain_more(x, checks_effects=is_read) for x in (op, callee) if x
    ):
        ctx.assume(FALSE, CONSTRAINED)
    if is_read:
        return Callee(ctx, op, callee, label, given).results()
    return emit_unknown(ctx, label, given)


def call_pointer(ctx: Context, op: Operation, pointer: Datum, given: Sequence[Datum]) -> list[Any]:
    """Of `llvm`. The pointer comes last, so that the arguments keep their numbers."""
    types = tuple(map(type_of, (*op.operands[1:], op.operands[0])))
    given = [*trusting(ctx, op, OF_ARGUMENTS, given), pointer]
    return trusting(ctx, op, OF_RESULTS, unseen(ctx, op, None, "an indirect call", given, types))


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
        return unseen(ctx, op, None, "an indirect call", [Token(pointer), *given], types)
    condition, chosen, other = pointer.args
    with ctx.branch(condition):
        first = call_through(ctx, op, chosen, given)
    with ctx.branch(~condition):
        second = call_through(ctx, op, other, given)
    return merged(condition, first, second)
