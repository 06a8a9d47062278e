"""Folds of single results of `scf.if` and `scf.for`, and the rewrites that inline them."""

from foldcheck.engines.embedded.rewriter import Rewriter
from foldcheck.engines.embedded.rules import Answer, fold, pattern, planted, removable
from foldcheck.ir import IntegerType, Operation, Region, Value, signed
from foldcheck.protocol.constants import constant_of
from foldcheck.protocol.results import KEEP, FoldResults

removable("scf.if", "scf.for")

_PURE = ("arith", "index", "scf")


def _yielded(region: Region) -> list[Value]:
    return region[0].operations[-1].operands if region else []


def _is_outside(value: Value, op: Operation) -> bool:
    is_argument = any(value in block.arguments for block in op.blocks())
    return not is_argument and all(value.owner is not inner for inner in op.walk())


def _some_of(op: Operation, values: list[Value | None], careful: bool = True) -> Answer:
    """A fold that replaces every result erases the op, so one with effects keeps its last."""
    if careful and values and all(values) and any(i.dialect not in _PURE for i in op.walk()):
        values = [*values[:-1], None]
    return FoldResults(*[value or KEEP for value in values]) if any(values) else None


@fold("scf.if")
@planted("if-ignores-else", "an outer value that only one branch yields is the result", both=False)
@planted("if-loses-effects", "an scf.if with effects has all its results replaced", careful=False)
def same_in_both_branches(
    op: Operation, constants: object, both: bool = True, careful: bool = True
) -> Answer:
    pairs = zip(*map(_yielded, op.regions), strict=False)
    same = [a if (a is b if both else _is_outside(a, op)) else None for a, b in pairs]
    return _some_of(op, same, careful)


@fold("scf.for")
@planted("for-swapped", "a carried value is passed through if any is yielded there", own=False)
def passed_through(op: Operation, constants: object, own: bool = True) -> Answer:
    carried = op.regions[0][0].arguments[1:]
    rows = zip(op.operands[3:], carried, _yielded(op.regions[0]), strict=True)
    return _some_of(
        op,
        [
            initial if last in (initial, *([argument] if own else carried)) else None
            for initial, argument, last in rows
        ],
    )


@fold("scf.for")
@planted("for-always-runs", "a loop that yields an outer value gives it, even with no iteration")
def yields_outer_value(op: Operation, constants: object) -> Answer:
    return _some_of(op, [v if _is_outside(v, op) else None for v in _yielded(op.regions[0])])


def _inlined(rewriter: Rewriter, values: list[Value]) -> Answer:
    rewriter.erase()
    return FoldResults(*values) if values else None


@pattern("scf.if")
def constant_condition(op: Operation, rewriter: Rewriter) -> Answer:
    condition = constant_of(op.operands[0])
    if condition is None or condition.bits is None:
        return None
    taken = op.regions[0 if condition.bits else 1]
    return _inlined(rewriter, rewriter.inline(taken[0]) if taken else [])


@pattern("scf.for")
@planted("for-span-wraps", "the distance between a loop's bounds wraps in their type", wraps=True)
def at_most_one_iteration(op: Operation, rewriter: Rewriter, wraps: bool = False) -> Answer:
    type = op.operands[0].type
    bits = [constant.bits for constant in map(constant_of, op.operands[:3]) if constant]
    known = [number for number in bits if number is not None]
    if len(known) < 3 or not isinstance(type, IntegerType):
        return None
    lower, upper, step = (
        n if "unsignedCmp" in op.attributes else signed(n, type.width) for n in known
    )
    span = signed((upper - lower) % (1 << type.width), type.width) if wraps else upper - lower
    if span <= 0:
        return _inlined(rewriter, op.operands[3:])
    if span > step:
        return None
    return _inlined(rewriter, rewriter.inline(op.regions[0][0], [op.operands[0], *op.operands[3:]]))
