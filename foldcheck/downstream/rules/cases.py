"""Easier pairs whose proof is one of a pair that the judge leaves open.

They are one of its lanes, the same at a wider type, or one for each value of a constant.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from foldcheck.findings.features import is_set
from foldcheck.findings.trials import Judge
from foldcheck.ir import (
    I1,
    I64,
    Attribute,
    Block,
    DenseAttr,
    IntegerAttr,
    IntegerType,
    Operation,
    Program,
    Type,
    Value,
    defined_values,
    integer_attr,
    is_constant,
    make_function,
)
from foldcheck.reasons import Ground
from foldcheck.semantics import registry
from foldcheck.strategies.constant_values import constant_op, splat
from foldcheck.strategies.rewrite_rules import RULE_MEANINGS, Assume, SymbolicConstant
from foldcheck.strategies.rule_expressions import Expr, Scope
from foldcheck.strategies.vacuity import poisoned
from foldcheck.verdicts import Judgement, Verdict


class _Family(NamedTuple):
    """The constants that `to` takes to zero or to a power of two. `back` is its inverse."""

    to: Callable[[Expr], Expr]
    back: Callable[[int], int]


_MODULAR = {f"arith.{name}" for name in ("constant", "addi", "subi", "muli", "andi", "ori", "xori")}
_MODULAR |= {SymbolicConstant.name}
_FAMILIES = (
    _Family(lambda c: c, lambda n: n),
    _Family(lambda c: c + 1, lambda n: n - 1),
    _Family(lambda c: -c, lambda n: -n),
)


def is_open(judgement: Judgement) -> bool:
    return judgement.verdict in (Verdict.TESTED, Verdict.UNSUPPORTED)


class CaseJudge:
    """Serves one rule. Once the solver has met its limit where a split helped, splits go first."""

    def __init__(self, judge: Judge, thorough: Judge) -> None:
        self.whole, self._thorough = judge, thorough
        self._splits_first = False
        self._families = [*_FAMILIES]
        self._known: dict[tuple[str, str], Judgement] = {}

    def __call__(self, before: Program, after: Program, constants: Sequence[int]) -> Judgement:
        """`constants` are the numbers of the arguments that a constraint may hold to few values."""
        if (key := (str(before), str(after))) not in self._known:
            self._known[key] = self._judged(before, after, constants)
        return self._known[key]

    def _judged(self, before: Program, after: Program, constants: Sequence[int]) -> Judgement:
        whole = None if self._splits_first else self.whole(before, after)
        if whole and not is_open(whole):
            return whole
        if (old := _one_lane(before)) and (new := _one_lane(after)):
            lane = self(old, new, constants)
            if lane.verdict is Verdict.PROVED or lane.ground is Ground.SOLVER_LIMIT:
                return lane
        elif (old := _widened(before)) and (new := _widened(after)):
            if (wide := self(old, new, constants)).verdict is Verdict.PROVED:
                self._splits_first = True
                return wide
        elif not whole or whole.ground is Ground.SOLVER_LIMIT:
            for number in constants:
                if judgement := self._by_values(before, after, number):
                    self._splits_first = True
                    return judgement
        return whole or self.whole(before, after)

    def _by_values(self, before: Program, after: Program, number: int) -> Judgement | None:
        """No solver proves a wide product by any power of two, and each alone is only a shift."""
        if not isinstance(type := before.type.inputs[number], IntegerType):
            return None
        for family in [*self._families]:
            rest = _outside(before, number, family)
            covered = self._thorough(rest, poisoned(rest, ()))
            if is_open(covered):
                self._families.clear()
                return None
            if covered.verdict is not Verdict.PROVED:
                continue
            self._families.sort(key=lambda each: each is not family)
            for power in (0, *(1 << n for n in range(type.width))):
                value = integer_attr(family.back(power), type)
                judgement = self.whole(_fixed(before, number, value), _fixed(after, number, value))
                if example := judgement.counterexample:
                    inputs = [*example.inputs]
                    inputs[number] = f"{value.value} : {type}"
                    return judgement._replace(counterexample=example._replace(inputs=(*inputs,)))
                if judgement.verdict is not Verdict.PROVED:
                    return None
            return judgement._replace(reason=None, ground=None)
        return None


def _outside(program: Program, number: int, family: _Family) -> Program:
    """The same, and undefined where the argument is of the family."""
    copy = program.clone()
    scope = Scope(copy.type.inputs[number])
    moved = family.to(scope.expr(copy.entry.arguments[number]))
    scope.emit(Assume.name, [(moved & (moved - 1) != 0).at(I1)], [I1], {})
    copy.entry.operations[:0] = scope.block.operations
    return copy


def _fixed(program: Program, number: int, value: Attribute) -> Program:
    copy = program.clone()
    argument = copy.entry.arguments[number]
    constant = constant_op(value, argument.type)
    for op in copy.entry.operations:
        op.operands = [constant.result if x is argument else x for x in op.operands]
    copy.entry.operations.insert(0, constant)
    return copy


def _one_lane(program: Program) -> Program | None:
    """The same on scalars, if it has one shape, and no lane of it depends on another.

    Dynamic extents are then taken to agree, as each lanewise op requires.
    """
    ops = program.entry.operations[:-1]
    values = [*program.entry.arguments, *(value for op in ops for value in op.results)]
    if len({value.type.with_element(I1) for value in values} - {I1}) != 1:
        return None
    if not all(map(_is_lanewise, ops)):
        return None
    return _retyped(program, lambda type: type.element)


def _widened(program: Program) -> Program | None:
    """The same on `i64`, if the low bits of each result rest only on those of the operands.

    A proof there then holds at any narrower width. The judge has algebra for wide products only.
    """
    ops = [op for op in program.entry.operations[:-1] if op.name != Assume.name]
    types = {x.type for x in defined_values(program.function)} - {I1}
    if len(types) != 1 or not all(
        isinstance(x, IntegerType) and x.width < I64.width for x in types
    ):
        return None
    for op in ops:
        has_flags = op.operands and any(map(is_set, op.attributes.values()))
        if op.name not in _MODULAR or has_flags:
            return None
    return _retyped(program, lambda type: type if type is I1 else I64)


def _retyped(program: Program, new: Callable[[Type], Type]) -> Program:
    copies = {value: Value(new(value.type)) for value in program.entry.arguments}
    block = Block(copies.values())
    for op in program.entry.operations:
        types, attributes = [new(value.type) for value in op.results], op.attributes
        if isinstance(number := attributes.get("value"), DenseAttr | IntegerAttr):
            bits = number.elements[0] if isinstance(number, DenseAttr) else number.bits
            attributes = {"value": splat(types[0], bits)} if is_constant(op) else attributes
        copy = Operation(op.name, [copies[value] for value in op.operands], types, attributes)
        copies.update(zip(op.results, copy.results, strict=True))
        block.operations.append(copy)
    return Program(make_function(program.name, [block], copy.operands))


def _is_lanewise(op: Operation) -> bool:
    if is_constant(op):
        value = op.attributes.get("value")
        return op.name == "arith.constant" and getattr(
            value, "is_splat", op.result.type is op.result.type.element
        )
    if op.name in RULE_MEANINGS:
        return RULE_MEANINGS[op.name].lanewise
    cls = registry.lookup(op.name)
    # An op on scalars would run even where a tensor has no lane.
    is_shaped = all(value.type is not value.type.element for value in op.results)
    return is_shaped and (
        op.name == "arith.select" or bool(cls and cls.lanewise and registry.is_built_in(cls))
    )
