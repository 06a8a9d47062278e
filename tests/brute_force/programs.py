"""Tiny programs, in a form that shares nothing with foldcheck's own.

A value is a string whose first letter is its type. `v_3`, `b_1` and the like are constants, `v_p`
and `b_p` are poison, and `m_g` is the mutable global. A float is a zero, and its value is its sign.
"""

from dataclasses import dataclass, field

TYPES = {
    "b": "i1",
    "v": "i2",
    "x": "index",
    "f": "f32",
    "m": "memref<2xi2>",
    "u": "memref<1xi2>",
    "s": "memref<1xi2, strided<[1], offset: ?>>",
}
SIZES = {"m": 2, "u": 1, "s": 1}
CONSTANTS = {
    f"{type_}_{digit}": None if digit == "p" else int(digit)
    for type_, digits in {"b": "01p", "v": "0123p", "x": "0123", "f": "01"}.items()
    for digit in digits
}
GLOBAL = "m_g"
LOOPS = ("for", "parallel")
COMBINERS = ("addi", "andi", "ori")
CALLS = ("call", "pure", "helper")


@dataclass
class Op:
    """A loop's operands are its trip count and, if it has a result, the initial value."""

    name: str
    operands: list
    result: str = ""
    detail: str = ""  # A flag, a predicate, a callee or a combiner.
    regions: list = field(default_factory=list)
    tagged: bool = False  # Whether it has a discardable attribute.


@dataclass
class Block:
    arguments: list
    ops: list
    yields: list

    def walk(self):
        """Each op at any depth, with the block that holds it."""
        for op in self.ops:
            yield self, op
            for region in op.regions:
                yield from region.walk()


@dataclass
class Program:
    body: Block
    helper: Block | None = None  # The body of the private function that `helper` ops call.
    has_global: bool = False
    attributes: set = field(default_factory=set)  # Such as ("v0", "noundef").

    def walk(self):
        yield from self.body.walk()
        if self.helper:
            yield from self.helper.walk()


def is_valid(program):
    """Whether definitions dominate uses, and the program keeps to what the enumerator knows.

    That is: no parallel loop in another, and no `alloca` but those that last as long as the run.
    """

    def valid(block, scope, may_fork):
        scope = scope | set(block.arguments)
        for op in block.ops:
            forks = op.name == "parallel"
            if (
                not scope.issuperset(op.operands)
                or (forks and not may_fork)
                or (op.name == "alloca" and block is not program.body)
                or not all(valid(region, scope, may_fork and not forks) for region in op.regions)
            ):
                return False
            scope.add(op.result)
        return scope.issuperset(block.yields)

    scope = {*CONSTANTS, *[GLOBAL] * program.has_global}
    return valid(program.body, scope, True) and (
        not program.helper or valid(program.helper, scope, False)
    )
