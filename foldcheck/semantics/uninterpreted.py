"""Ops that have no meaning. Such an op may do anything: stop, choose, and touch or free memory.

For a proof it is an event, which the other side must have too. Only if a declaration or the engine
says that it is pure may it be moved, merged or dropped.

For a witness, an op that the engine has not registered is still an event, since the engine can know
nothing of it. The engine may know more about one that it has registered. That one is taken to
return, and the witness must hold whatever it gives and writes.
"""

import re
from collections.abc import Hashable, Sequence
from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import I1, I32, Operation, TensorType, Type, Value, VectorType
from foldcheck.ir.aggregates import is_pointer, leaf_types
from foldcheck.ir.modules import is_scope
from foldcheck.ir.operations import captured_by, type_of
from foldcheck.ir.printer import print_operation
from foldcheck.ir.symbols import references
from foldcheck.reasons import Assumption, Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.forks import concurrently
from foldcheck.semantics.control.graphs import Edge
from foldcheck.semantics.custom_dialects import is_declared_pure
from foldcheck.semantics.memory.blocks import FIRST_REACHED
from foldcheck.semantics.memory.views import MemRef, blocks_in
from foldcheck.semantics.threads import Use
from foldcheck.semantics.trace import Label, Reach
from foldcheck.semantics.unknowns import (
    Excuse,
    fingerprint,
    lane_terms,
    part_of,
    seen_without_state,
)
from foldcheck.terms import FALSE, TRUE, Datum, Int, Lane, Symbol, Term, any_of, unknown
from foldcheck.terms.aggregates import leaves

_MAY_RETURN = Reason(Ground.NO_MEANING, "an op with no meaning may return from a callee")


def signature(op: Operation) -> Hashable:
    """All that an op is, apart from its operands and what its regions hold."""
    attributes = tuple(sorted((key, str(value)) for key, value in op.attributes.items()))
    types = tuple(map(type_of, (*op.operands, *op.results)))
    ways = tuple([len(block.arguments) for block in op.successors])
    return op.name, attributes, types, len(op.operands), len(op.regions), ways


def run_uninterpreted(
    ctx: Context, op: Operation, operands: Sequence[Datum], missing: Unsupported
) -> Sequence[Datum]:
    declared = ctx.scenario.options.declaration(op)
    # An op may change what the ops in its regions mean, as a mask or a table of symbols does.
    is_misread = op.regions and ((declared and declared.meaning) or is_scope(op))
    if op.successors or is_misread:
        raise missing
    _note(ctx, op, missing)
    try:
        if _is_beyond_witness(ctx, op):
            return _anything(ctx, op, operands, [*map(type_of, op.results)])
        if is_pure(ctx, op):
            return _pure(ctx, op, operands)
        if op.regions:
            return _with_regions(ctx, op, operands)
        return _event(ctx, op, operands, [*map(type_of, op.results)])
    except Unsupported as inner:
        raise (inner if inner.op else missing) from None


def emit_registered(ctx: Context, op: Operation, label: Label, operands: Sequence[Datum]) -> None:
    """An event for a proof. MLIR knows what the op does, so a witness may not choose that."""
    if ctx.stance.is_witness:
        missing = Unsupported(f"what {op.name} does has no meaning", op.name)
        run_uninterpreted(ctx, op, operands, missing)
    else:
        ctx.emit(label, operands)


def pin(ctx: Context, op: Operation, unread: Hashable, values: Sequence[Value]) -> None:
    """Ties what a meaning leaves unread to its op: both sides must have it, with the same values.

    The buffers among them escape, since other threads may be able to reach them from now on.
    """
    data = ctx.get(values)
    blocks = blocks_in(data)
    if ctx.stance.is_witness:
        ctx.memory.exposed += blocks
        return
    name, given = f"{op.name} with {unread}", [v for v in values if v in op.operands + op.results]
    label = Label(name, tuple(map(type_of, given)), (), unread, True, is_checkpoint=True)
    ctx.memory.export(ctx, enumerate(blocks, FIRST_REACHED), ctx.trace.count, escapes=True)
    ctx.emit(label, ctx.get(given), blocks)


def pass_over(ctx: Context, op: Operation) -> None:
    """Of an op whose regions never run. An op with no meaning around it may run them even so."""
    if ctx.is_foreign:
        pin(ctx, op, print_operation(op), ())
        for inner in op.walk():
            ctx.record.unread_symbols.update(references(inner))


def converted(ctx: Context, op: Operation, operands: Sequence[Datum]) -> list[Datum]:
    """The results of an op of which it is known only that it is a total function."""
    ctx.record.uninterpreted[op] = Unsupported(f"{op.name} may give any value", op.name)
    if any(isinstance(v.type, TensorType | VectorType) for v in op.results):
        # Lanes that are made of a buffer are what that holds, so it is read.
        views = [x for x in operands if isinstance(x, MemRef)]
        for view in views if ctx.stance.is_source or not ctx.stance.is_lenient else ():
            ctx.memory.access_all(ctx, view, Use.READ)
        operands = [*operands, *(ctx.memory.contents(ctx, x) for x in views)]
    name, at = _as_function(ctx, signature(op), operands)
    name = Excuse([ctx.scenario.fresh_name()]) if ctx.stance.is_lenient else name
    return [ctx.any_result(v.type, part_of(name, n), at) for n, v in enumerate(op.results)]


def leave(ctx: Context, op: Operation, operands: Sequence[Datum]) -> list[Edge]:
    """An unknown terminator may take any of its successors, with any arguments."""
    missing = Unsupported(f"{op.name} has no meaning", op.name)
    if op.regions:
        raise missing
    if is_unknown := ctx.scenario.options.declaration(op) is None:
        _note(ctx, op, missing)
    types = [I32, *(value.type for block in op.successors for value in block.arguments)]
    if not (is_unknown and _is_beyond_witness(ctx, op)):
        picked, *data = _event(ctx, op, operands, types)
    elif op.successors:
        picked, *data = _anything(ctx, op, operands, types)
    else:
        ctx.assume(FALSE, Reason(Ground.NO_MEANING, missing.reason, op.name))
        return []
    edges, left = [], TRUE
    for number, block in enumerate(op.successors, 1):
        taken = left if number == len(op.successors) else picked.bits.eq(number)
        edges.append(Edge(taken, block, data[: len(block.arguments)]))
        left, data = left & ~taken, data[len(block.arguments) :]
    return edges


def is_registered(ctx: Context, op: Operation) -> bool:
    """Whether the engine may know what the op does. Asking is slow, so only a witness does."""
    options = ctx.scenario.options
    ask = options.is_registered
    is_known = options.is_plainly_registered(op) or _is_assumed_pure(ctx, op)
    return is_known or bool(ask and ask(op.name))


def may_be_pure(op: Operation) -> bool:
    """An op on a memref may have no effect, and still give a view of it, or its address."""
    types = leaf_types(map(type_of, op.operands + op.results))
    return bool(op.results) and not op.regions and not any(map(_is_memref, types))


def is_pure(ctx: Context, op: Operation) -> bool:
    options = ctx.scenario.options
    declared, ask = options.declaration(op), options.is_pure
    is_told = _is_assumed_pure(ctx, op) or is_declared_pure(declared)
    return may_be_pure(op) and bool(is_told or (ask and ask(op)))


def _is_assumed_pure(ctx: Context, op: Operation) -> bool:
    options = ctx.scenario.options
    if Assumption.PURE_UNKNOWN_OPS not in options.assumptions:
        return False
    # Nothing is known of the op, so it may well reach a buffer inside a tuple or a dialect's type.
    holds_memref = any("memref<" in value.type.text for value in op.operands + op.results)
    return may_be_pure(op) and not holds_memref and not options.declaration(op)


def _is_memref(type: Type) -> bool:
    return is_pointer(type) or getattr(type, "keyword", "") == "memref"


def _is_beyond_witness(ctx: Context, op: Operation) -> bool:
    return ctx.stance.is_lenient and is_registered(ctx, op)


def _note(ctx: Context, op: Operation, missing: Unsupported) -> None:
    ctx.record.uninterpreted[op] = missing
    ctx.record.unread_symbols.update(references(op))


def _event(
    ctx: Context, op: Operation, operands: Sequence[Datum], result_types: Sequence[Type]
) -> list[Any]:
    details = signature(op)
    if ctx.stance.is_lenient:
        # The printer numbers distinct attributes anew for each file.
        details = re.sub(r"distinct\[\d+\]", "distinct", str(details))
    elif ctx.scenario.options.is_plainly_registered(op):
        details = convergent(ctx, details)
    types = tuple(map(type_of, op.operands))
    label = Label(op.name, types, tuple(result_types), details, touches_memory=True)
    return emit_unknown(ctx, label, operands)


def emit_unknown(
    ctx: Context, label: Label, operands: Sequence[Datum], reach: Reach | None = None
) -> list[Any]:
    """An event of code that cannot be seen. Among many threads, it may hold a barrier."""
    if ctx.is_foreign and not ctx.stance.is_lenient:
        label = label._replace(details=convergent(ctx, label.details))
    return ctx.emit(label, operands, (), reach)


def convergent(ctx: Context, details: Hashable) -> Hashable:
    """All threads must meet at one barrier, so it may not be copied into two branches, or merged.

    Numbering such ops in the order of the text matches each with just one of the other side.
    """
    ctx.trace.convergent += 1
    return details, ctx.trace.convergent


def _as_function(
    ctx: Context, key: Hashable, operands: Sequence[Datum]
) -> tuple[Hashable, list[Term]]:
    """A name and operands for unknowns that depend on nothing but `key` and these data."""
    operands = leaves(operands)
    for memref in (x for x in operands if isinstance(x, MemRef)):
        ctx.memory.expose(ctx, memref)
    at = [term for x in operands if isinstance(x, Lane) for term in lane_terms(x)]
    return (key, *(fingerprint(ctx, x) for x in operands if not isinstance(x, Lane))), at


def _pure(ctx: Context, op: Operation, operands: Sequence[Datum]) -> list[Datum]:
    key, declared = signature(op), ctx.scenario.options.declaration(op)
    return pure_results(
        ctx, op, key if is_declared_pure(declared) else in_place(ctx, key), operands
    )


def in_place(ctx: Context, key: Hashable) -> Hashable:
    """With no effects, code may still depend on its thread, and on which others run it too."""
    around = [thread.iteration for thread in ctx.threads if not thread.fork.is_loop]
    return (key, *around, *ctx.uneven_loops, ctx.path, ctx.epoch) if around else key


def pure_results(
    ctx: Context,
    op: Operation,
    key: Hashable,
    operands: Sequence[Datum],
    *,
    is_repeatable: bool = False,
) -> list[Datum]:
    """Of unseen code with no effects, which `key` names.

    Unless it `is_repeatable`, each run may choose another result, and the source copies the
    target's where it can.
    """
    if ctx.stance.is_lenient:
        at, spoilt = seen_without_state(operands)
        return [
            ctx.unknown(v.type, (key, n), at).poison_if(spoilt) for n, v in enumerate(op.results)
        ]
    name, at = _as_function(ctx, key, operands)
    ctx.undefined_if(unknown(Symbol((name, "undefined"), 1, "poison"), at))
    chosen: Hashable = "repeatable"
    if not is_repeatable:
        chosen = ctx.deviation(key, hint=(name, *at)) or ctx.scenario.fresh_name()
    return [ctx.any_result(v.type, (chosen, name, n), at) for n, v in enumerate(op.results)]


def _anything(
    ctx: Context, op: Operation, operands: Sequence[Datum], result_types: Sequence[Type]
) -> list[Any]:
    if not is_pure(ctx, op):
        if op.regions or any(references(op)):
            ctx.trace.unseen += ((ctx.running, ctx.trace.count),)
        given = [*operands, *ctx.get(captured_by(op))]
        ctx.memory.exposed += blocks_in(given)
        blocks, exports = ctx.memory.exposed, ctx.memory.exports

        def reaches(block: Term) -> Term:
            return any_of([exports.is_public(block), *map(block.eq, blocks)])

        ctx.memory.scramble(ctx, reaches, excuse=True)
    if ctx.stance.is_source and not op.results and not op.successors:
        # An op that only takes a condition may well tell the compiler that it holds.
        conditions = [x for x in operands if isinstance(x, Int) and x.width == I1.width]
        ctx.undefined_if(any_of([~x.bits | x.poison for x in conditions]))
    return [ctx.unknown(type, Excuse([ctx.scenario.fresh_name()])) for type in result_types]


def _with_regions(ctx: Context, op: Operation, operands: Sequence[Datum]) -> list[Any]:
    """The op may run each region at any time, on any number of threads.

    For a proof, one run from any state stands for them all, so all that the regions can reach is
    made public. A witness runs each region at most once.
    """
    if ctx.calls and not ctx.stance.is_witness:
        ctx.approximate(Direction.FEWER_INPUTS, _MAY_RETURN, ctx.running)
    _event(ctx, op, operands, ())
    captured = blocks_in(ctx.get(captured_by(op)))
    blocks = () if ctx.stance.is_lenient else captured
    for number, region in enumerate(op.regions):
        if region:
            types = (I1, *map(type_of, region[0].arguments))
            label = Label(f"region {number} of {op.name}", (), types, touches_memory=True)
            runs, *arguments = ctx.emit(label, (), blocks)
            with ctx.branch(runs.bits), concurrently(ctx, (label.name, ctx.trace.count)):
                ctx.run_foreign(region, arguments)
    types = tuple(map(type_of, op.results))
    return ctx.emit(Label(f"the end of {op.name}", (), types, touches_memory=True))
