"""What the runs of a pair must have done before it counts as tested."""

from collections.abc import Iterator
from typing import NamedTuple

from foldcheck.ir import AffineExpr, AffineMap, AffineSet, Block, IntegerAttr, Operation, Program
from foldcheck.ir.affine import AffineVariable
from foldcheck.ir.operations import is_constant

_LONGEST_PERIOD = 1024
_DIVISIONS = ("div", "rem", "mod")


class Period(NamedTuple):
    """The loop has taken more iterations than its period."""

    loop: Operation


Goal = Block | Period


def constant_of(op: Operation | None) -> int | None:
    value = op.attributes.get("value") if op and is_constant(op) else None
    return value.value if isinstance(value, IntegerAttr) else None


def affine_expressions(op: Operation) -> Iterator[AffineExpr]:
    """With all their parts."""
    pending: list[AffineExpr] = []
    for value in op.attributes.values():
        if isinstance(value, AffineMap):
            pending += value.results
        elif isinstance(value, AffineSet):
            pending += [expression for expression, _ in value.constraints]
    for expression in pending:
        yield expression
        if not isinstance(expression, int | AffineVariable):
            pending += expression.lhs, expression.rhs


def period_of(loop: Operation) -> int:
    """After how many iterations what its body makes of the counter may first repeat.

    That is the largest constant that something made from the counter is divided by, or else 1.
    """
    derived = {value for block in loop.regions[0][:1] for value in block.arguments}
    divisors = [1]
    for op in loop.walk():
        if not derived.isdisjoint(op.operands):
            derived.update(op.results)
            if any(word in op.name for word in _DIVISIONS):
                divisors.append(constant_of(op.operands[-1].owner) or 1)
            for expression in affine_expressions(op):
                if getattr(expression, "kind", "").endswith(_DIVISIONS):
                    divisors.append(expression.rhs if isinstance(expression.rhs, int) else 1)  # type: ignore[union-attr]
    return max(divisor for divisor in divisors if divisor <= _LONGEST_PERIOD)


def blocks_of(program: Program) -> list[Block]:
    return [block for top in program.tops for block in top.blocks() if block.operations]
