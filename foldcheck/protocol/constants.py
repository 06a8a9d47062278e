"""Constant operands, as a fold sees them."""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from foldcheck.ir import (
    POISON,
    Attribute,
    DenseAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    ShapedType,
    Type,
    Value,
    dense_attr,
    lane_count,
    signed,
)
from foldcheck.ir.declarations import declared_constants, stored

CONSTANT_OPS = frozenset(
    {
        "arith.constant",
        "complex.constant",
        "index.bool.constant",
        "index.constant",
        "llvm.mlir.constant",
        "llvm.mlir.poison",
        "spirv.Constant",
        "test.constant",
        "ub.poison",
    }
)


class Constant:
    """An attribute with its type. The `is_` tests hold only if they hold in every lane.

    `bits` is the unsigned bit pattern of a scalar or a splat. It is `None` for poison and where
    the lanes differ.
    """

    __slots__ = ("attribute", "bits", "type")

    def __init__(self, attribute: Attribute, type: Type) -> None:
        self.attribute = attribute
        self.type = type
        self.bits: int | None = None
        if isinstance(attribute, IntegerAttr | FloatAttr):
            self.bits = attribute.bits
        elif isinstance(attribute, DenseAttr) and attribute.is_splat:
            (element,) = attribute.elements
            self.bits = element if isinstance(element, int) else None

    @property
    def width(self) -> int:
        """The bits in a lane; 0 for a type that is neither an integer nor a float."""
        return getattr(stored(self.type).element, "width", 0)

    @property
    def signed(self) -> int | None:
        """`bits` as a two's complement number."""
        return None if self.bits is None else signed(self.bits, self.width)

    @property
    def lanes(self) -> Sequence[int] | None:
        """The bits of each lane in row-major order, or `None` if they are not plain numbers."""
        if self.bits is not None:
            return [self.bits] * (lane_count(self.type) if isinstance(self.type, ShapedType) else 1)
        if isinstance(self.attribute, DenseAttr) and self.width:
            return self.attribute.elements  # type: ignore[return-value]
        return None

    @property
    def is_poison(self) -> bool:
        return self.attribute == POISON

    @property
    def is_splat(self) -> bool:
        """A scalar counts as a splat."""
        return self.bits is not None

    @property
    def is_zero(self) -> bool:
        """Of the two float zeros, only the positive one."""
        return self._is_number(0)

    @property
    def is_one(self) -> bool:
        """At `i1` this is also all ones, and -1 to a signed op."""
        return self._is_number(1)

    @property
    def is_all_ones(self) -> bool:
        return self.bits == (1 << self.width) - 1

    def _is_number(self, number: int) -> bool:
        element = stored(self.type).element
        if self.bits is None or not isinstance(element, FloatType):
            return self.bits == number
        return (
            not self.bits & element.format.sign_bit and element.format.decode(self.bits) == number
        )

    def __repr__(self) -> str:
        return str(self.attribute)


def constant_of(value: Value) -> Constant | None:
    """The constant that defines `value`, if a constant op does."""
    owner = value.owner
    if owner and owner.name in declared_constants:
        number = declared_constants[owner.name](owner)
        return Constant(number, value.type) if number else None
    if owner is None or owner.name not in CONSTANT_OPS:
        return None
    return Constant(owner.attributes.get("value", POISON), value.type)


class Adaptor(tuple[Constant | None, ...]):
    """For each operand, its constant or `None`: by position, and for an op class also by name."""

    def named(self, places: Mapping[str, int | slice | None]) -> "Adaptor":
        adaptor = Adaptor(self)
        # As its own attributes, they outrank the methods of a tuple, such as `index`.
        vars(adaptor).update({name: at if at is None else self[at] for name, at in places.items()})
        return adaptor

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the op has no operand {name!r}; it has {list(vars(self))}")


def constant_attr(lanes: int | Sequence[int], type: Type) -> Attribute | None:
    """The attribute with these bits in every lane, or lane by lane, wrapped to the lane's width.

    It is `None` for a type that has no such constant, as with a dynamic shape.
    """
    type = stored(type)
    element = type.element
    if not isinstance(element, IntegerType | FloatType):
        return None
    mask = (1 << element.width) - 1
    bits = [lanes & mask] if isinstance(lanes, int) else [lane & mask for lane in lanes]
    if isinstance(type, IntegerType):
        return IntegerAttr(bits[0], type)
    if isinstance(type, FloatType):
        return FloatAttr(bits[0], type)
    if not isinstance(type, ShapedType) or type.keyword == "memref" or None in type.shape:
        return None
    return dense_attr(bits, type)


def number_attr(number: int | float, type: Type) -> Attribute | None:
    """The attribute with this number in every lane: wrapped to an integer, or the nearest float."""
    type = stored(type)
    if isinstance(type.element, FloatType):
        exact = number if isinstance(number, float) else Fraction(number)
        return constant_attr(type.element.format.encode(exact), type)
    return constant_attr(operator.index(number), type)  # type: ignore[arg-type]


def fold_lanes(
    type: Type, compute: Callable[..., int | None], *constants: Constant | None
) -> Attribute | None:
    """The constant of `type` whose every lane is `compute` of the operands' bits in that lane.

    It is poison if an operand is. It is `None` if an operand is no constant, or if `compute`
    gives `None` for some lane.
    """
    known = [constant for constant in constants if constant is not None]
    if len(known) < len(constants):
        return None
    splats = [constant.bits for constant in known]
    if None not in splats:
        bits = compute(*splats)
        return None if bits is None else constant_attr(bits, type)
    if any(constant.is_poison for constant in known):
        return POISON
    count = lane_count(type) if isinstance(type, ShapedType) else 1
    columns = [c.lanes if c.bits is None else [c.bits] * count for c in known]
    if None in columns:
        return None
    lanes = [bits for bits in map(compute, *columns) if bits is not None]  # type: ignore[arg-type]
    return constant_attr(lanes, type) if len(lanes) == count else None
