"""Keeps a witness to values that an undeclared type surely has.

A lowering carries such a type in a builtin one, which may have more values. So each value that
comes from outside is tied to those that the function's own ops make of its own constants.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice, product
from typing import Any

from foldcheck.dialects import Context, Op, operand, operands, result
from foldcheck.ir import Operation, Program, Type, Value
from foldcheck.ir.declarations import type_name
from foldcheck.ir.single_ops import is_literal
from foldcheck.semantics import registry
from foldcheck.terms import Lane, all_of, any_of

_ROUNDS = 2
_MOST_VALUES = 12
_MOST_PER_OP = 4


@registry.internal
class OneOfThese(Op):
    """Undefined, unless each lane of `value` is that of some option."""

    name = "one of these"
    value, options, out = operand(), operands(), result()

    def meaning(self, ctx: Context, value: Lane, options: list[Lane]) -> Lane:
        def equals(option: Lane) -> Any:
            pairs = zip(value.parts(), option.parts(), strict=True)
            return all_of([a.eq(b) & ~bad_a & ~bad_b for (a, bad_a), (b, bad_b) in pairs])

        ctx.undefined_if(~any_of([*map(equals, options)]))
        return value


def tied_to_own_values(
    program: Program, types: Collection[Type], is_closed: Callable[[Operation], bool]
) -> Program | None:
    """`types` are the undeclared elements. `is_closed` says that an op gives only valid values.

    It is `None` if no value of those types comes from outside.
    """
    tied = program.clone()
    makers, pool = _made_from_constants(tied.function, is_closed)

    used = {value for op in tied.function.walk() for value in op.operands}

    def ties(values: Sequence[Value]) -> Iterator[Operation]:
        for value in filter(used.__contains__, values):
            type = value.type
            if type.element in types and getattr(type, "keyword", "") != "memref":
                options = [x for each in dict.fromkeys([type, type.element]) for x in pool[each]]
                yield Operation(OneOfThese.name, [value, *options], [type])

    count = len([*tied.function.walk()])
    for block in [*tied.function.blocks()]:
        open_results = {op: () if is_closed(op) else op.results for op in block.operations}
        block.operations = [new for op in block.operations for new in (op, *ties(open_results[op]))]
    tied.entry.operations[:0] = ties(tied.entry.arguments)
    has_open_callee = any(
        not is_closed(op) and any(value.type.element in types for value in op.results)
        for symbol in tied.symbols.values()
        for op in symbol.walk()
    )
    if has_open_callee:
        # No value is known there, so no run counts.
        tied.entry.operations.insert(0, Operation("ub.unreachable"))
        del tied.entry.operations[1:]
        return tied
    if count == len([*tied.function.walk()]):
        return None
    tied.entry.operations[:0] = makers
    return tied


def _made_from_constants(
    function: Operation, is_closed: Callable[[Operation], bool]
) -> tuple[list[Operation], dict[Type, list[Value]]]:
    """Ops that need no argument, and their results by type.

    A verifier may let a constant be out of range, so constants count only where no op gives more.
    """
    makers = [op.clone() for op in function.walk() if is_literal(op)]
    literals: defaultdict[Type, list[Value]] = defaultdict(list)
    for op in makers:
        literals[op.result.type].append(op.result)
    results: defaultdict[Type, list[Value]] = defaultdict(list)
    ops = [op for op in function.walk() if op.operands and not op.regions and is_closed(op)]
    ops = [op for op in ops if any(type_name(value.type.element) for value in op.results)]
    for _ in range(_ROUNDS):
        known = {type: results[type] + literals[type] for type in literals | results}
        for op in ops:
            for row in islice(product(*(known.get(v.type, ()) for v in op.operands)), _MOST_PER_OP):
                if all(len(results[v.type]) < _MOST_VALUES for v in op.results):
                    makers.append(op.clone())
                    makers[-1].operands = [*row]
                    for value in makers[-1].results:
                        results[value.type].append(value)
    return makers, literals | {type: made for type, made in results.items() if made}
