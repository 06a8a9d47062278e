"""Asks a compiler whether an op has effects, by whether its CSE merges two across a call."""

from foldcheck.ir import Operation, Program, StringAttr, SymbolAttr, TypeAttr, make_function
from foldcheck.ir.single_ops import alone
from foldcheck.ir.types import function_type

CSE = ("--cse",)
_EFFECT = "effect"


def twice_across_a_call(op: Operation) -> Program:
    """The call may write anything, so an op that only reads memory is not merged either."""
    single = alone(op)
    first, end = single.entry.operations
    second, call = first.clone(), Operation("func.call", attributes={"callee": SymbolAttr(_EFFECT)})
    end.operands += second.results
    single.entry.operations = [first, call, second, end]
    declared = {
        "function_type": TypeAttr(function_type((), ())),
        "sym_name": StringAttr(_EFFECT),
        "sym_visibility": StringAttr("private"),
    }
    callee = Operation("func.func", attributes=declared, regions=[[]])
    return Program(make_function("f", [single.entry], end.operands), {_EFFECT: callee})


def was_merged(op: Operation, answer: object) -> bool:
    left = answer.function.walk() if isinstance(answer, Program) else ()
    return [each.name for each in left].count(op.name) == 1
