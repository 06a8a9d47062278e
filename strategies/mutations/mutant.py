"""A copy of a program, while it is being changed."""

from foldcheck.dialects import Draw
from foldcheck.ir import Operation, Program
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
