"""Sets of types. Each both checks an op's types and draws them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeGuard

from foldcheck.errors import FoldcheckError, suggestion
from foldcheck.ir import (
    I1,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    ShapedType,
    Type,
)
from foldcheck.semantics.building import Builder, Constraint
from foldcheck.semantics.custom_types import CustomType, declared

LANEWISE = ("scalar", "vector", "tensor")
_CONTAINERS = (*LANEWISE, "memref")

Wanted = Constraint | Type | CustomType | type[CustomType]
"""A set of types, or one type. A declared class stands for all its instances."""

Bindings = dict["Constraint", Type]
"""The type that each `same_type` of one op stands for."""


class OneOf(Constraint):
    """Exactly these types."""

    def __init__(self, *types: Type | CustomType) -> None:
        self.types = tuple([x.type if isinstance(x, CustomType) else x for x in types])

    def accepts(self, type: Type) -> bool:
        return type in self.types

    def draw(self, builder: Builder) -> Type:
        return builder.draw.pick(self.types) if len(self.types) != 1 else self.types[0]


class Types(Constraint):
    """Types by their elements and containers: `scalar`, `vector`, `tensor` or `memref`."""

    def __init__(
        self,
        element: Callable[[Type], bool] | CustomType | type[CustomType],
        *containers: str,
        min_rank: int = 0,
        max_rank: int | None = None,
        static: bool = False,
    ) -> None:
        for name in containers:
            if name not in _CONTAINERS:
                hint = suggestion(name, _CONTAINERS)
                raise FoldcheckError(f"{name!r} is none of {', '.join(_CONTAINERS)}{hint}")
        self.element = _test_of(element)
        self.containers = containers or ("scalar",)
        self.min_rank = min_rank
        self.max_rank = max_rank
        self.static = static

    def accepts(self, type: Type) -> bool:
        if not isinstance(type, ShapedType):
            return "scalar" in self.containers and self.element(type)
        return (
            type.keyword in self.containers
            and self.min_rank
            <= type.rank
            <= (type.rank if self.max_rank is None else self.max_rank)
            and (type.is_static or not self.static)
            and self.element(type.element)
        )


def _test_of(element: Any) -> Callable[[Type], bool]:
    if isinstance(element, CustomType):
        return OneOf(element).accepts
    test: Callable[[Type], bool] = element.matches if _is_custom(element) else element
    return test


def _is_custom(wanted: object) -> TypeGuard[type[CustomType]]:
    return isinstance(wanted, type) and issubclass(wanted, CustomType)


class SameType(Constraint):
    def __init__(self, within: Constraint) -> None:
        self.within = within

    def accepts(self, type: Type) -> bool:
        return self.within.accepts(type)

    def draw(self, builder: Builder) -> Type:
        return self.within.draw(builder)

    def given(self, bindings: Bindings) -> Constraint:
        return OneOf(bindings[self]) if self in bindings else self.within.given(bindings)


class Derived(Constraint):
    """A set that depends on a `same_type` declared before it."""

    def __init__(self, source: Constraint, derive: Callable[[Type], Wanted]) -> None:
        self.source = source
        # The same set is then the same object, by which generators remember what it allows.
        self.derive = lru_cache(maxsize=256)(derive)

    def accepts(self, type: Type) -> bool:
        return True

    def draw(self, builder: Builder) -> Type:
        return self.given({self.source: self.source.draw(builder)}).draw(builder)

    def given(self, bindings: Bindings) -> Constraint:
        if self.source not in bindings:
            return self
        return as_constraint(self.derive(bindings[self.source]))


class _Recast(Constraint):
    def __init__(self, source: Type, element: Callable[[Type], bool]) -> None:
        self.source = source
        self.element = element

    def accepts(self, type: Type) -> bool:
        return self.element(type.element) and self.source.with_element(type.element) is type

    def draw(self, builder: Builder) -> Type:
        return self.source.with_element(builder.element(self.element))


def as_constraint(wanted: Wanted) -> Constraint:
    if _is_custom(wanted):
        return Types(wanted)
    if isinstance(wanted, CustomType):
        return OneOf(wanted.type)
    if isinstance(wanted, Type):
        return OneOf(wanted)
    if not isinstance(wanted, Constraint):
        raise FoldcheckError(
            f"{wanted!r} is no type or set of types; give one such as IntLike, or foldcheck.ir.I32"
        )
    return wanted


def same_type(within: Wanted) -> Constraint:
    """One type of `within`, shared by all the operands and results that name it."""
    return SameType(as_constraint(within))


def same_shape(
    source: Constraint, element: Type | CustomType | type[CustomType] | Callable[[Type, Type], bool]
) -> Constraint:
    """The shape of `source`, with this element type or any for which `element(old, new)` holds."""
    if isinstance(element, Type | CustomType):
        (only,) = OneOf(element).types
        return Derived(source, lambda type: type.with_element(only))
    if _is_custom(element):
        return Derived(source, lambda type: _Recast(type, _test_of(element)))
    holds: Callable[..., Any] = element
    return Derived(source, lambda type: _Recast(type, lambda new: holds(type.element, new)))


def element_of(source: Constraint) -> Constraint:
    return Derived(source, lambda type: type.element)


def is_integer(type: Type) -> bool:
    """A signless integer or `index`."""
    return isinstance(type, IntegerType) and not type.sign


def is_fixed_integer(type: Type) -> bool:
    return is_integer(type) and type is not INDEX


def is_float(type: Type) -> bool:
    return isinstance(type, FloatType)


def is_scalar(type: Type) -> bool:
    return isinstance(type, IntegerType | FloatType | ComplexType) or declared(type) is not None


def width_of(type: Type) -> int:
    """The width of an integer or float type, and 0 for any other."""
    return type.width if isinstance(type, IntegerType | FloatType) else 0


IntLike = Types(is_integer, *LANEWISE)
FixedIntLike = Types(is_fixed_integer, *LANEWISE)
FloatLike = Types(is_float, *LANEWISE)
BoolLike = Types(lambda type: type is I1, *LANEWISE)
AnyInteger = Types(is_integer)
AnyScalar = Types(is_scalar)
AnyVector = Types(is_scalar, "vector")
AnyTensor = Types(is_scalar, "tensor")
AnyMemRef = Types(is_scalar, "memref")


class _AnyType(Types):
    def accepts(self, type: Type) -> bool:
        return True


AnyType = _AnyType(is_scalar, *LANEWISE)
