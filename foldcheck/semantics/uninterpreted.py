"""What stands in for an op that has no meaning.

An op that the engine has not registered is an event, since the engine can know nothing about it.
One that it has registered may be pure, or have a folder. Its stand-in allows all that the op could
be, so it serves a proof; it is listed in `unknown_ops`, so that it never serves a finding.
"""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from foldcheck.dialects.runtime import values
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    I1,
    I32,
    Block,
    MemRefType,
    Operation,
    Program,
    SymbolAttr,
    Type,
    UnrankedType,
)
from foldcheck.semantics import execution
from foldcheck.semantics.control import graphs
from foldcheck.semantics.memory.state import MemRef, is_allocated
from foldcheck.semantics.scenario import Scenario
from foldcheck.terms import FALSE, TRUE, Datum, Lane, Symbol, Term, unknown

if TYPE_CHECKING:
    from foldcheck.semantics.context import Context

_PURE_ON_VALUES = frozenset(
    ["arith", "complex", "index", "linalg", "math", "shape", "tensor", "vector"]
)
"""Dialects whose ops, if they give results and see no memref, do nothing else."""
_WITH_EFFECTS = ("shape.cstr_", "shape.debug_print")
_STOPPING = ("abort", "assert", "call", "trap", "while")
"""The endings of the names of ops that may not return, and so guard what follows them."""
_OTHERS = """acc affine amdgpu amx arm_neon arm_sme arm_sve async bufferization builtin cf emitc
func gpu llvm memref mesh ml_program mpi nvgpu nvvm omp ptr quant rocdl scf shard smt
sparse_tensor spirv tosa transform ub x86vector xegpu"""
_UPSTREAM = _PURE_ON_VALUES.union(_OTHERS.split())
"""Dialects that are registered wherever they can be read."""


def stand_in(
    ctx: "Context", op: Operation, operands: Sequence[Datum], missing: Unsupported
) -> Sequence[Datum]:
    if op.name == "linalg.index":
        # Its result depends on the loops around it, which no stand-in sees.
        raise missing
    _note(ctx, op, missing.reason)
    _watch_symbols(ctx, op)
    try:
        if _is_pure(op):
            return as_function(ctx, op, operands)
        if op.regions:
            results = _with_regions(ctx, op, operands)
        else:
            results = _event(ctx, op, operands, [value.type for value in op.results])
        if op.name in ctx.scenario.unknown_ops and op.name.endswith(_STOPPING):
            ctx.stop_if(unknown(Symbol("stops", 1), [ctx.events.count]))
        return results
    except Unsupported as inner:
        raise (inner if inner.op else missing) from None


def leave(
    ctx: "Context", op: Operation, operands: Sequence[Datum]
) -> list[tuple[Term, Block, Sequence[Any]]]:
    """The event of an unknown terminator. Gives when it takes each successor, and with what."""
    if op.regions:
        raise Unsupported(f"{op.name} has no meaning", op.name)
    if execution.declaration(ctx, op) is None:
        _note(ctx, op, f"{op.name} has no meaning")
    types = [value.type for block in op.successors for value in block.arguments]
    picked, *data = _event(ctx, op, operands, [I32, *types])
    ways: list[tuple[Term, Block, Sequence[Any]]] = []
    left = TRUE
    for number, block in enumerate(op.successors, 1):
        taken = left if number == len(op.successors) else picked.bits.eq(number)
        ways.append((taken, block, data[: len(block.arguments)]))
        left, data = left & ~taken, data[len(block.arguments) :]
    return ways


def list_registered(scenario: Scenario) -> None:
    """Asks the engine about the ops that were taken for events. That is slow, so it comes last."""
    for name in scenario.shared.get("events", ()):
        if scenario.is_registered and not scenario.unknown_ops and scenario.is_registered(name):
            scenario.unknown_ops[name] = f"{name} has no meaning"


def _note(ctx: "Context", op: Operation, reason: str) -> None:
    scenario = ctx.scenario
    has_own_attributes = op.properties and scenario.is_registered is None
    if op.dialect in _UPSTREAM or has_own_attributes or execution.declaration(ctx, op):
        scenario.unknown_ops.setdefault(op.name, reason)
    else:
        scenario.shared.setdefault("events", {})[op.name] = None


def _watch_symbols(ctx: "Context", op: Operation) -> None:
    """A stand-in knows a callee or a global by its name alone."""
    names = [x.name for x in op.attributes.values() if isinstance(x, SymbolAttr)]
    if not (symbols := ctx.program.symbols).keys().isdisjoint(names):
        first = ctx.scenario.shared.setdefault("first to name a symbol", ctx.program)
        if first is not ctx.program and not first.same_as(Program(first.function, symbols)):
            ctx.sampled(f"what {op.name} refers to may have changed, which was not judged")


def _is_pure(op: Operation) -> bool:
    if op.dialect not in _PURE_ON_VALUES or op.regions or not op.results:
        return False
    if op.name.startswith(_WITH_EFFECTS):
        return False
    types = [value.type for value in op.operands + op.results]
    shaped = [type for type in types if isinstance(type, MemRefType | UnrankedType)]
    return all(type.keyword != "memref" for type in shaped)


def _details(op: Operation) -> Hashable:
    return tuple(sorted((key, str(value)) for key, value in op.attributes.items()))


def _event(
    ctx: "Context", op: Operation, operands: Sequence[Datum], result_types: Sequence[Type]
) -> list[Any]:
    types = [value.type for value in op.operands]
    details = (_details(op), len(op.regions), len(op.successors))
    return ctx.events.emit(
        ctx, op.name, operands, types, result_types, details=details, touches_memory=True
    )


def as_function(
    ctx: "Context", op: Operation, operands: Sequence[Datum], *, may_be_undefined: bool = True
) -> list[Datum]:
    """Results, and undefined behaviour, that are unknown functions of the operands."""
    at = [term for x in operands if isinstance(x, Lane) for term in values.lane_terms(x)]
    whole = [values.fingerprint(x) for x in operands if not isinstance(x, Lane)]
    types = tuple([value.type for value in op.operands + op.results])
    name = (op.name, _details(op), types, *whole)
    if may_be_undefined:
        ctx.undefined_if(unknown(Symbol((name, "undefined"), 1, "poison"), at))
    return [values.input_value(ctx, v.type, (name, n), at) for n, v in enumerate(op.results)]


def _with_regions(ctx: "Context", op: Operation, operands: Sequence[Datum]) -> list[Any]:
    """The op may run each region at any time. One run, from any state, stands for them all."""
    _event(ctx, op, operands, ())
    if own_memrefs(ctx, op):
        ctx.sampled(f"the regions of {op.name} were run at most once")
    for number, region in enumerate(op.regions):
        if region:
            types = [I1, *(value.type for value in region[0].arguments)]
            name = f"region {number} of {op.name}"
            runs, *arguments = ctx.events.emit(ctx, name, result_types=types, touches_memory=True)
            with ctx.branch(runs.bits), ctx.standing_for_many((name, ctx.events.count)):
                graphs.run_graph(ctx, region, arguments, is_foreign=True)
    types = [value.type for value in op.results]
    return ctx.events.emit(ctx, f"the end of {op.name}", result_types=types, touches_memory=True)


def own_memrefs(ctx: "Context", op: Operation) -> dict[MemRef, Type]:
    """The memrefs from outside that the op's regions use, and that the function may have made."""
    inside = {v for block in op.blocks() for v in block.arguments}
    inside.update(v for inner in op.walk() for v in inner.results)
    used = [v for inner in op.walk() for v in inner.operands if v not in inside]
    return {
        datum: value.type
        for value in used
        if isinstance(datum := ctx.data.get(value), MemRef)
        and is_allocated(datum.buffer) is not FALSE
    }
