"""Turns a rewrite rule, written as Python functions, into a pair of programs of one type."""

import inspect
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from foldcheck.dialects import BoolLike, Context, Op, operand, operands, optional_operand, result
from foldcheck.errors import FoldcheckError, Unsupported, suggestion
from foldcheck.ir import I1, FloatType, IntegerType, Program, ShapedType, Type, Value, make_function
from foldcheck.strategies.rule_expressions import Expr, Scope
from foldcheck.terms import Datum, Int, Lane, Shaped, any_of
from foldcheck.terms.shaped import positions

Side = Callable[..., Any]


class SymbolicConstant(Op):
    """Its operand, which is not poison. A scalar goes to every lane, of `shaped` if given."""

    name = "rule.constant"
    scalar, shaped, out = operand(), optional_operand(), result()

    def meaning(self, ctx: Context, scalar: Lane, shaped: Lane | None) -> Lane:
        ctx.undefined_if(scalar.poison)
        return scalar


class Assume(Op):
    name = "rule.assume"
    condition, parameters, out = operand(BoolLike), operands(), result(BoolLike)

    def meaning(self, ctx: Context, condition: Int, parameters: list[Lane]) -> Int:
        """An analysis may report anything of poison, so a poison parameter can meet a condition."""
        inherited = any_of([parameter.poison for parameter in parameters])
        ctx.undefined_if(~condition.bits | (condition.poison & ~inherited))
        return condition


class InSomeLane(Op):
    """What it takes for a condition on all the lanes of a vector to fail."""

    name, lanewise = "rule.any", False
    condition, out = operand(BoolLike), result(I1)

    def meaning(self, ctx: Context, condition: Datum) -> Int:
        type = self.condition.type
        if not (isinstance(condition, Shaped) and isinstance(type, ShapedType) and type.is_static):
            raise Unsupported(f"a negated condition has no meaning on {type}", self.name)
        lanes = [condition.at(at) for at in positions([n or 0 for n in type.shape])]
        return Int(any_of([lane.bits for lane in lanes]))


class Analysed(Op):
    """A computed value, as an analysis sees it: where it is poison, it has any `other` bits."""

    name = "rule.analysed"
    value, other, out = operand(), operand(), result()

    def meaning(self, ctx: Context, value: Lane, other: Lane) -> Lane:
        return other.merge(value.poison, value).poison_if(value.poison)


RULE_MEANINGS = {op.name: op for op in (SymbolicConstant, Assume, InSomeLane, Analysed)}


class Rule:
    """`after` and `where` take any of the parameters of `before`, by name."""

    def __init__(
        self, before: Side, after: Side, where: Side | None, constants: Collection[str]
    ) -> None:
        if not (callable(before) and callable(after) and (where is None or callable(where))):
            raise FoldcheckError("each part of a rule is a function, such as `lambda x: x + 0`")
        self.before, self.after, self.where = before, after, where
        self.names = list(inspect.signature(before).parameters)
        self.constants = constants
        if not self.names:
            raise FoldcheckError("`before` takes no parameter; give it one for each value")
        taken = [
            name for side in (after, where) if side for name in inspect.signature(side).parameters
        ]
        for name in (*constants, *taken):
            if name not in self.names:
                near = suggestion(name, self.names)
                raise FoldcheckError(f"{name} is no parameter of `before`{near}")

    def programs(self, type: Type, plain: bool = False) -> tuple[Program, Program] | None:
        """Both sides, or `None` if the side condition is plainly false at this type.

        With `plain`, every parameter is a constant. Raises `DoesNotFit` for a literal that would
        wrap or round.
        """
        if not isinstance(type.element, IntegerType | FloatType):
            raise FoldcheckError(f"a rule is proved on integer and float types, not on {type}")
        constants = self.names if plain else self.constants
        (old, values), (new, again) = self._start(type, constants), self._start(type, constants)
        condition = True if self.where is None else _call(self.where, values)
        if condition is False:
            return None
        truth = type.with_element(I1)
        is_value = isinstance(condition, Expr | bool)
        if not is_value or (holds := old.expr(condition).at(truth)).type is not truth:
            raise FoldcheckError("`where` must give a comparison, such as `c != 0`")
        # Also with no `where`, so that sides which are written alike are still run and compared.
        old.emit(Assume.name, [holds, *(x.at(type) for x in values.values())], [truth], {})
        before, after = _results(old, self.before, values), _results(new, self.after, again)
        if len(before) != len(after) or not before:
            raise FoldcheckError(f"`before` gives {len(before)} values, and `after` {len(after)}")
        types = [(b if a.is_untyped else a).type for a, b in zip(before, after, strict=True)]
        for wanted, x in zip(types, after, strict=True):
            if not x.is_untyped and x.type is not wanted:
                raise FoldcheckError(f"`before` is {wanted}, and `after` is {x.type}")
        return _finish(old, before, types), _finish(new, after, types)

    def _start(self, type: Type, constants: Collection[str]) -> tuple[Scope, dict[str, Expr]]:
        scope, values = Scope(type), {}
        for name in self.names:
            value = Value(type.element if name in constants else type)
            scope.block.arguments.append(value)
            if name in constants:
                value = scope.emit(SymbolicConstant.name, [value], [type], {}).result
            values[name] = scope.expr(value)
        return scope, values


def _call(side: Side, values: dict[str, Expr]) -> Any:
    return side(**{name: values[name] for name in inspect.signature(side).parameters})


def _results(scope: Scope, side: Side, values: dict[str, Expr]) -> list[Expr]:
    given = _call(side, values)
    return list(map(scope.expr, given if isinstance(given, tuple) else (given,)))


def _finish(scope: Scope, results: Sequence[Expr], types: Sequence[Type]) -> Program:
    values = [x.at(type) for x, type in zip(results, types, strict=True)]
    scope.emit("func.return", values, [], {})
    return Program(make_function("rule", [scope.block], values))


def listed_types(types: Iterable[str]) -> str:
    """With each run of widths as `i2 to i64`."""
    runs: list[list[str]] = []
    for name in types:
        follows = (
            runs
            and name[1:].isdigit()
            and runs[-1][-1] == f"i{int(name[1:]) - 1}"
            and name[0] == "i"
        )
        runs[-1:] = [[*runs[-1], name]] if follows else [*runs[-1:], [name]]
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)
