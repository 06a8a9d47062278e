"""The values that a rewrite rule is written with. Each op on them is emitted and type-checked."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any

from foldcheck.dialects import Constraint, Op
from foldcheck.dialects.arith.comparisons import PREDICATES
from foldcheck.errors import FoldcheckError, Unsupported, suggestion
from foldcheck.ir import (
    I1,
    I32,
    Attribute,
    Block,
    FloatType,
    IntegerType,
    OpaqueAttr,
    Operation,
    Type,
    Value,
    integer_type,
    parse_type,
)
from foldcheck.semantics import registry
from foldcheck.semantics.fields import REQUIRED, AttributeField
from foldcheck.strategies.constant_values import splat

_READ_AS_SIGNED = (
    "divsi", "ceildivsi", "floordivsi", "remsi", "minsi", "maxsi", "mulsi_extended",
    "extsi", "sitofp", "index_cast", "absi", "ipowi", "fpowi",
)  # fmt: skip


class DoesNotFit(FoldcheckError):
    """A literal is no value of the type that it must have, so the rule cannot be stated there."""


class Scope:
    """One side of a rule, at one type."""

    def __init__(self, type: Type) -> None:
        self.type = type
        self.block = Block()

    def emit(
        self,
        name: str,
        operands: Sequence[Value],
        types: Sequence[Type],
        attributes: Mapping[str, Attribute],
    ) -> Operation:
        self.block.operations.append(Operation(name, operands, types, attributes))
        return self.block.operations[-1]

    def expr(self, item: object) -> "Expr":
        if isinstance(item, Expr):
            return item
        if isinstance(item, Value):
            return Expr(self, item.type, lambda *_: item)
        if not isinstance(item, int | float):
            raise FoldcheckError(f"{item!r} is neither a number nor a value of the rule")

        def constant(type: Type, signed: bool) -> Value:
            value = splat(type, _bits(item, type.element, signed))
            return self.emit("arith.constant", [], [type], {"value": value}).result

        if isinstance(item, bool):
            truth = self.type.with_element(I1)
            return self.expr(constant(truth, False))
        return Expr(self, self.type, constant, is_untyped=True)


def _bits(number: float, type: Type, signed: bool) -> int:
    """Integers are signless, so both -1 and 255 are an `i8`, unless the op reads it as `signed`."""
    if isinstance(type, FloatType):
        bits = type.format.encode(Fraction(number) if isinstance(number, int) else number)
        nearest = type.format.decode(bits)
        both_nan = nearest != nearest and number != number
        same_zero = number != 0 or math.copysign(1, nearest) == math.copysign(1, number)
        if not (both_nan or (nearest == number and same_zero)):
            raise DoesNotFit(f"{number!r} does not fit without rounding")
        return bits
    if not (isinstance(type, IntegerType) and isinstance(number, int)):
        raise FoldcheckError(f"{number!r} is no value of {type}")
    if not -(1 << type.width) <= 2 * number < (1 if signed else 2) << type.width:
        raise DoesNotFit(f"{number} does not fit{' as a signed number' * signed}")
    return number


def _operator(integer: str, floating: str | None = None, reflected: bool = False) -> Any:
    def method(self: "Expr", other: Any) -> Any:
        name = floating if self.is_float(other) else integer
        if name is None:
            raise FoldcheckError(f"the operator for {integer} does not apply to {self.type}")
        lhs, rhs = (self.scope.expr(other), self) if reflected else (self, other)
        return getattr(lhs, name)(rhs)

    return method


def _needs_sign(symbol: str, signed: str, unsigned: str, floating: str = "") -> Any:
    def method(self: "Expr", other: Any) -> Any:
        calls = f"x.{signed}(y) or x.{unsigned}(y)"
        calls = floating if floating and self.is_float(other) else calls
        raise FoldcheckError(f"`x {symbol} y` could mean several ops; write {calls}")

    return method


def _ordering(symbol: str, suffix: str) -> Any:
    return _needs_sign(symbol, f"s{suffix}", f"u{suffix}", f'x.cmpf(y, predicate="o{suffix}")')


class Expr:
    """A value in a rule. Each `arith` and `math` op is a method: `x.divsi(y, exact=True)`.

    A literal is untyped, and so is what only literals give a type to, such as `c.select(1, 2)`.
    It is emitted where it is used, at the type that the use asks for. Its `type` is the rule's
    own, which serves where nothing asks for another.
    """

    def __init__(
        self,
        scope: Scope,
        type: Type,
        emit: Callable[[Type, bool], Value],
        is_untyped: bool = False,
    ) -> None:
        self.scope = scope
        self.type = type
        self.is_untyped = is_untyped
        self._emit = cache(emit)

    @property
    def width(self) -> int:
        return getattr(self.type.element, "width", 0)

    def at(self, type: Type, signed: bool = False) -> Value:
        """Its value, which has another type than `type` if it has one of its own."""
        return self._emit(type, signed)

    def like(self, number: "Expr | float") -> "Expr":
        """A literal as a constant of this type."""
        return self.scope.expr(self.scope.expr(number).at(self.type))

    def is_float(self, beside: object = None) -> bool:
        typed = beside if self.is_untyped and isinstance(beside, Expr) else self
        return isinstance(typed.type.element, FloatType)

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
        """`to` is a cast's width or element type. `settings` are attributes, by name."""
        scope, given = self.scope, [self, *map(self.scope.expr, others)]
        if len(given) != len(cls.operand_fields):
            raise FoldcheckError(f"{cls.name} takes {len(cls.operand_fields)} operands")
        operands = list(zip([field.constraint for field in cls.operand_fields], given, strict=True))
        outs = [field.constraint for field in cls.result_fields]
        known = {constraint: x.type for constraint, x in operands if not x.is_untyped}
        attributes = _attributes(cls, settings)

        def emit(bindings: dict[Constraint, Type], signed: bool) -> list[Value]:
            values = []
            for number, (constraint, x) in enumerate(operands):
                bindings.setdefault(constraint, _default(constraint.given(bindings), scope.type))
                is_signed = _reads_signed(cls, number, settings) or (signed and constraint in outs)
                values.append(x.at(bindings[constraint], is_signed))
            types = [_result_type(cls, out.given(bindings), scope.type, to) for out in outs]
            op = scope.emit(cls.name, values, types, attributes)
            try:
                cls(op).check()
            except Unsupported:
                signature = " -> ".join(_listed(side) for side in (op.operands, op.results))
                raise FoldcheckError(f"{cls.name} cannot have the types {signature}") from None
            return op.results

        if to is None and len(outs) == 1 and outs[0] in dict(operands) and outs[0] not in known:
            return Expr(
                scope, scope.type, lambda t, signed: emit(known | {outs[0]: t}, signed)[0], True
            )
        results = tuple(map(scope.expr, emit(known, False)))
        return results[0] if len(results) == 1 else results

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
        return self.cmpf(other, predicate="oeq") if self.is_float(other) else self.eq(other)

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __neg__(self) -> Any:
        return self.negf() if self.is_float() else 0 - self

    def __invert__(self) -> Any:
        return self ^ -1

    def __bool__(self) -> bool:
        raise FoldcheckError("a rule's value has no truth value; use &, |, ~ and select()")


def _listed(values: Sequence[Value]) -> str:
    return ", ".join(value.type.text for value in values)


def _default(constraint: Constraint, own: Type) -> Type:
    """The rule's `own` type, unless the operand is an exponent or a condition that cannot be."""
    return next(filter(constraint.accepts, [own, *map(own.with_element, (I32, I1))]), own)


def _reads_signed(cls: type[Op], operand: int, settings: Mapping[str, Any]) -> bool:
    name = cls.name.partition(".")[2]
    if name == "cmpi":
        return str(settings["predicate"]).startswith("s")
    flags = f"{settings.get('overflow')} {settings.get('overflowFlags')}"
    if name in ("shli", "shrsi") and operand == 1:
        return False
    return name in (*_READ_AS_SIGNED, "shrsi") or "nsw" in flags


def _result_type(cls: type[Op], allowed: Constraint, own: Type, to: int | str | None) -> Type:
    if isinstance(to, str):
        return own.with_element(parse_type(to))
    if isinstance(to, int) and to > 0:
        return own.with_element(integer_type(to))
    options: Sequence[Type] = getattr(allowed, "types", ())
    if to is None and options:
        return options[0]
    raise FoldcheckError(f"{cls.name} needs to=WIDTH, above 0, or to='TYPE'")


def _attributes(cls: type[Op], settings: Mapping[str, Any]) -> dict[str, Attribute]:
    """A setting goes by its name in the IR or in the op's class."""
    members = {name: getattr(cls, name) for name in dir(cls) if not name.startswith("_")}
    fields = {name: item for name, item in members.items() if isinstance(item, AttributeField)}
    fields |= {field.name: field for field in cls.attribute_fields}
    attributes = {}
    for key, value in settings.items():
        if key not in fields:
            raise FoldcheckError(f"{cls.name} has no setting {key}{suggestion(key, fields)}")
        if value:
            if (attribute := _spelled(fields[key], value)) is None:
                raise FoldcheckError(f"{value!r} is no value of {key} for {cls.name}")
            attributes[fields[key].name] = attribute
    for field in cls.attribute_fields:
        if field.default is REQUIRED and field.name not in attributes:
            raise FoldcheckError(f"{cls.name} needs {field.name}=...")
    return attributes


def _spelled(field: AttributeField[Any], value: object) -> Attribute | None:
    options = list(field.kind.options)
    if options and isinstance(options[0], OpaqueAttr) and isinstance(value, str):
        spelled = OpaqueAttr(f"{options[0].text.partition('<')[0]}<{value}>")
        if field.kind.read(spelled) is not None:
            return spelled
    return next((option for option in options if field.kind.read(option) == value), None)
