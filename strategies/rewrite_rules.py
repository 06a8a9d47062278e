"""Turns a rewrite rule, written as Python functions, into a pair of programs of one type."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from foldcheck.dialects import BoolLike, Context, Op, operand, operands, result
from foldcheck.dialects.arith.comparisons import PREDICATES
from foldcheck.errors import FoldcheckError, suggestion
from foldcheck.ir import (
    I1,
    Attribute,
    Block,
    FloatType,
    IntegerType,
    OpaqueAttr,
    Operation,
    Program,
    Type,
    Value,
    integer_type,
    make_function,
    parse_type,
)
from foldcheck.semantics import registry
from foldcheck.strategies.constant_values import splat
from foldcheck.terms import Int, Lane, any_of

Side = Callable[..., Any]


class _Splat(Op):
    """A symbolic constant: one scalar that is not poison, in every lane."""

    name = "rule.constant"
    scalar, out = operand(), result()

    def meaning(self, ctx: Context, scalar: Lane) -> Lane:
        ctx.undefined_if(scalar.poison)
        return scalar


class _Assume(Op):
    name = "rule.assume"
    condition, parameters, out = operand(BoolLike), operands(), result(BoolLike)

    def meaning(self, ctx: Context, condition: Int, parameters: list[Lane]) -> Int:
        """An analysis may report anything of poison, so a poison parameter can meet a condition."""
        inherited = any_of([parameter.poison for parameter in parameters])
        ctx.undefined_if(~condition.bits | (condition.poison & ~inherited))
        return condition


def rule_meanings(op: Operation) -> type[Op] | None:
    return {_Splat.name: _Splat, _Assume.name: _Assume}.get(op.name)


def _operator(integer: str, floating: str | None = None, reflected: bool = False) -> Any:
    def method(self: "Expr", other: Any) -> Any:
        name = floating if isinstance(self.type.element, FloatType) else integer
        if name is None:
            raise FoldcheckError(f"the operator for {integer} does not apply to {self.type}")
        lhs, rhs = (self.like(other), self) if reflected else (self, other)
        return getattr(lhs, name)(rhs)

    return method


def _needs_sign(symbol: str, signed: str, unsigned: str, floating: str = "") -> Any:
    def method(self: "Expr", other: Any) -> Any:
        calls = f"x.{signed}(y) or x.{unsigned}(y)"
        calls = floating if floating and isinstance(self.type.element, FloatType) else calls
        raise FoldcheckError(f"`x {symbol} y` could mean several ops; write {calls}")

    return method


def _ordering(symbol: str, suffix: str) -> Any:
    return _needs_sign(symbol, f"s{suffix}", f"u{suffix}", f'x.cmpf(y, predicate="o{suffix}")')


class Expr:
    """A value in a rule. Each `arith` and `math` op is a method: `x.divsi(y, exact=True)`."""

    def __init__(self, block: Block, value: Value) -> None:
        self.block = block
        self.value = value
        self.type = value.type

    @property
    def width(self) -> int:
        return getattr(self.type.element, "width", 0)

    def like(self, number: "Expr | float") -> "Expr":
        """A literal as a constant of this type. Integers wrap."""
        if isinstance(number, Expr):
            return number
        element = self.type.element
        if isinstance(element, FloatType) and isinstance(number, int | float):
            number = element.format.encode(float(number))
        elif not isinstance(number, int):
            raise FoldcheckError(f"{number!r} is no value of {element}")
        value = {"value": splat(self.type, number)}
        return self.emit("arith.constant", [], [self.type], value)[0]

    def emit(
        self,
        name: str,
        operands: Sequence["Expr"],
        types: Sequence[Type],
        attributes: Mapping[str, Attribute],
    ) -> list["Expr"]:
        op = Operation(name, [x.value for x in operands], types, attributes)
        self.block.operations.append(op)
        return [Expr(self.block, value) for value in op.results]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name in PREDICATES:
            return partial(self.apply, registry.lookup("arith.cmpi"), predicate=name)
        cls = registry.lookup(f"arith.{name}") or registry.lookup(f"math.{name}")
        if cls is None:
            ops = [*registry.all_ops("arith"), *registry.all_ops("math")]
            near = suggestion(name, [op.name.partition(".")[2] for op in ops])
            raise AttributeError(f"neither arith nor math has an op {name}{near}")
        return partial(self.apply, cls)

    def apply(self, cls: Any, *others: Any, to: int | str | None = None, **settings: Any) -> Any:
        """`to` is a cast's width or element type. `settings` are attributes, by field name."""
        typed = next((x for x in others if isinstance(x, Expr)), self)
        operands = [self, *map(typed.like, others)]
        if len(operands) != len(cls.operand_fields):
            raise FoldcheckError(f"{cls.name} takes {len(cls.operand_fields)} operands")
        bindings = {f.constraint: x.type for f, x in zip(cls.operand_fields, operands, strict=True)}
        types = []
        for field in cls.result_fields:
            if to is not None:
                element = integer_type(max(to, 0)) if isinstance(to, int) else parse_type(to)
                types.append(self.type.with_element(element))
            elif options := getattr(field.constraint.given(bindings), "types", None):
                types.append(options[0])
            else:
                raise FoldcheckError(f"{cls.name} needs to=WIDTH or to='TYPE'")
        attributes = dict(filter(None, [_setting(cls, *item) for item in settings.items()]))
        results = self.emit(cls.name, operands, types, attributes)
        return results[0] if len(results) == 1 else tuple(results)

    __add__, __radd__ = _operator("addi", "addf"), _operator("addi", "addf", True)
    __sub__, __rsub__ = _operator("subi", "subf"), _operator("subi", "subf", True)
    __mul__, __rmul__ = _operator("muli", "mulf"), _operator("muli", "mulf", True)
    __truediv__, __rtruediv__ = _operator("divf", "divf"), _operator("divf", "divf", True)
    __and__ = __rand__ = _operator("andi")
    __or__ = __ror__ = _operator("ori")
    __xor__ = __rxor__ = _operator("xori")
    __lshift__, __rlshift__ = _operator("shli"), _operator("shli", None, True)
    __rshift__ = __rrshift__ = _needs_sign(">>", "shrsi", "shrui")
    __floordiv__ = __rfloordiv__ = _needs_sign("//", "divsi", "divui", "x / y")
    __mod__ = __rmod__ = _needs_sign("%", "remsi", "remui", "x.remf(y)")
    __lt__, __le__ = _ordering("<", "lt"), _ordering("<=", "le")
    __gt__, __ge__ = _ordering(">", "gt"), _ordering(">=", "ge")

    def __eq__(self, other: object) -> Any:
        is_float = isinstance(self.type.element, FloatType)
        return self.cmpf(other, predicate="oeq") if is_float else self.eq(other)

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __neg__(self) -> Any:
        return self.negf() if isinstance(self.type.element, FloatType) else 0 - self

    def __invert__(self) -> Any:
        return self ^ -1

    def __bool__(self) -> bool:
        raise FoldcheckError("a rule's value has no truth value; use &, |, ~ and select()")


def _setting(cls: type[Op], key: str, value: Any) -> tuple[str, Attribute] | None:
    fields = {name: getattr(cls, name) for name in dir(cls) if not name.startswith("_")}
    known = {
        name: field
        for name, field in fields.items()
        if any(field is f for f in cls.attribute_fields)
    }
    if key not in known:
        raise FoldcheckError(f"{cls.name} has no setting {key}{suggestion(key, known)}")
    field = known[key]
    if not value:
        return None
    options = list(field.kind.options)
    if options and isinstance(options[0], OpaqueAttr) and isinstance(value, str):
        spelled = OpaqueAttr(f"{options[0].text.partition('<')[0]}<{value}>")
        if field.kind.read(spelled) is not None:
            return field.name, spelled
    for option in options:
        if field.kind.read(option) == value:
            return field.name, option
    raise FoldcheckError(f"{value!r} is no value of {key} for {cls.name}")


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

    def programs(self, type: Type) -> tuple[Program, Program] | None:
        """Both sides, or `None` if the side condition is plainly false at this type."""
        if not isinstance(type.element, IntegerType | FloatType):
            raise FoldcheckError(f"a rule is proved on integer and float types, not on {type}")
        block, values = self._start(type)
        if self.where is not None:
            condition = _call(self.where, values)
            if isinstance(condition, Expr) and condition.type.element is I1:
                condition.emit(_Assume.name, [condition, *values.values()], [condition.type], {})
            elif not isinstance(condition, bool):
                raise FoldcheckError("`where` must give a comparison, such as `c != 0`")
            elif not condition:
                return None
        old = _finish(block, _call(self.before, values), [type])
        block, values = self._start(type)
        return old, _finish(block, _call(self.after, values), old.type.results)

    def _start(self, type: Type) -> tuple[Block, dict[str, Expr]]:
        block, values = Block(), {}
        for name in self.names:
            block.arguments.append(Value(type.element if name in self.constants else type))
            value = values[name] = Expr(block, block.arguments[-1])
            if name in self.constants:
                (values[name],) = value.emit(_Splat.name, [value], [type], {})
        return block, values


def _call(side: Side, values: dict[str, Expr]) -> Any:
    return side(**{name: values[name] for name in inspect.signature(side).parameters})


def _finish(block: Block, given: Any, types: Sequence[Type]) -> Program:
    """A literal among the results takes its type from `types`."""
    results = [
        Expr(block, Value(types[min(number, len(types) - 1)])).like(item).value
        for number, item in enumerate(given if isinstance(given, tuple) else (given,))
    ]
    block.operations.append(Operation("func.return", results))
    return Program(make_function("rule", [block], results))
