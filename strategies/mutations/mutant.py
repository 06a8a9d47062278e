"""A copy of a program, while it is being changed."""

from collections.abc import Sequence
from itertools import takewhile

from foldcheck.dialects import Discard, Draw
from foldcheck.ir import Operation, Program, TypeAttr, Value, function_type, is_constant, types_of
from foldcheck.semantics import registry
from foldcheck.strategies.grammar import Grammar


class Mutant:
    def __init__(self, original: Program, draw: Draw, grammar: Grammar) -> None:
        self.program, self.draw, self.grammar = original.clone(), draw, grammar

    @property
    def ops(self) -> list[Operation]:
        """Those that may change: not the body of an op whose name stands for one."""
        ops = list(self.program.function.walk())
        fixed = {inner for op in ops if registry.has_implied_body(op) for inner in op.walk()}
        return [op for op in ops if op not in fixed]

    @property
    def leaves(self) -> list[Value]:
        """The arguments, and the constants that the function starts with."""
        entry = self.program.entry
        constants = takewhile(is_constant, entry.operations)
        return [*entry.arguments, *(value for op in constants for value in op.results)]

    def add_arguments(self, values: Sequence[Value]) -> None:
        function, old = self.program.function, self.program.type
        if function.name != "func.func" or "arg_attrs" in function.attributes:
            raise Discard
        self.program.entry.arguments += values
        new = TypeAttr(function_type((*old.inputs, *types_of(values)), old.results))
        function.attributes = {**function.attributes, "function_type": new}
