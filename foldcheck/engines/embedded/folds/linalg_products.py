"""`(x * c0) * c1` to `x * (c0 * c1)`, on tensors."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from foldcheck.engines.embedded.rewriter import Rewriter
from foldcheck.engines.embedded.rules import Answer, pattern, planted, removable
from foldcheck.ir import (
    INDEX,
    AffineMap,
    AffineVariable,
    ArrayAttr,
    Attribute,
    FloatFormat,
    FloatType,
    OpaqueAttr,
    Operation,
    TensorType,
    Type,
    Value,
)
from foldcheck.protocol.constants import constant_attr, constant_of

removable("tensor")
removable("linalg", when=lambda op: bool(op.results) or op.name == "linalg.yield")

_MUL = OpaqueAttr("#linalg.elementwise_kind<mul>")


class _Scaling(NamedTuple):
    """A product of `other` and a constant. `maps` are those of the two inputs and the output."""

    other: Value
    constant: Value
    bits: int
    maps: Sequence[Attribute]
    is_constant_first: bool


def _splat_bits(value: Value) -> int | None:
    """The one value in a dense splat, or in the fill of a constant."""
    if value.owner and value.owner.name == "linalg.fill":
        value = value.owner.operands[0]
    constant = constant_of(value)
    return None if constant is None else constant.bits


def _scaling(op: Operation | None) -> _Scaling | None:
    if op is None or (op.name != "linalg.mul" and op.attributes.get("kind") != _MUL):
        return None
    types = [value.type for value in op.operands if isinstance(value.type, TensorType)]
    if len(types) != 3 or len({type.element for type in types}) > 1 or types[0].element is INDEX:
        return None
    rank = types[2].rank
    identity = AffineMap(rank, 0, tuple([AffineVariable("d", axis) for axis in range(rank)]))
    given = op.attributes.get("indexing_maps")
    maps = given.items if isinstance(given, ArrayAttr) else [identity] * 3
    for side in (1, 0):
        if (bits := _splat_bits(op.operands[side])) is not None:
            order = (maps[1 - side], maps[side], maps[2])
            return _Scaling(op.operands[1 - side], op.operands[side], bits, order, side == 0)
    return None


def _is_power_of_two(number: Fraction) -> bool:
    return number.numerator.bit_count() == number.denominator.bit_count() == 1


def _float_product(format: FloatFormat, first: int, second: int, floats: str) -> int | None:
    """Scaling up by a power of two is exact, or overflows as the whole product then does."""
    a, b = format.decode(first), format.decode(second)
    if not isinstance(a, Fraction) or not isinstance(b, Fraction):
        return None
    product = format.encode(a * b)
    is_exact = _is_power_of_two(a) and min(abs(a), abs(b)) >= 1 and format.decode(product) == a * b
    allowed = {
        "exact": is_exact,
        "powers of two": is_exact or (_is_power_of_two(a) and _is_power_of_two(b)),
        "all": True,
    }
    return product if allowed[floats] else None


def _product(element: Type, first: int, second: int, floats: str) -> int | None:
    if isinstance(element, FloatType):
        return _float_product(element.format, first, second, floats)
    return first * second % (1 << getattr(element, "width", 0))


@pattern("linalg.elementwise")
@planted("linalg-mul-chain-float", "any two float factors are joined", floats="all")
@planted(
    "linalg-mul-chain-float-range",
    "powers of two are joined, though the first product may overflow or underflow",
    floats="powers of two",
)
@planted("linalg-mul-chain-inner-map", "the inner product's transpose is lost", same_map=False)
@planted(
    "linalg-mul-chain-inner-shape",
    "an inner product that changes the shape is skipped",
    same_type=False,
)
@planted("linalg-mul-chain-outer-swap", "inputs change places without their maps", moves_maps=False)
@planted("linalg-mul-chain-dynamic-fill", "a dense splat gets a dynamic shape", only_static=False)
def mul_chain(
    op: Operation,
    rewriter: Rewriter,
    floats: str = "exact",
    same_map: bool = True,
    same_type: bool = True,
    moves_maps: bool = True,
    only_static: bool = True,
) -> Answer:
    outer = _scaling(op)
    inner = outer and _scaling(outer.other.owner)
    if not outer or not inner or not rewriter.has_one_use(outer.other):
        return None
    if inner.other.type is not outer.other.type:
        if same_type:
            return None
    elif same_map and inner.maps[0] != inner.maps[2]:
        return None
    type = outer.constant.type
    bits = _product(type.element, inner.bits, outer.bits, floats)
    if bits is None or not isinstance(type, TensorType) or (only_static and not type.is_static):
        return None
    maps = list(outer.maps)
    if outer.is_constant_first and not moves_maps:
        maps[:2] = maps[1], maps[0]
    # A dynamic shape has no constant, and asking for one then raises, as MLIR asserts.
    factor = rewriter.constant(constant_attr(bits, type) or bits, type)
    operands = inner.other, factor, op.operands[2]
    attributes = {**op.attributes, "indexing_maps": ArrayAttr(tuple(maps))}
    return rewriter.create(
        op.name, operands, [op.result.type], attributes, op.clone().regions
    ).result
