"""Float ops on whole vectors."""

from functools import partial, reduce

from foldcheck.dialects import Context, element_of, operand, result, same_type
from foldcheck.dialects.spirv.floats import add, div, mul, sqrt, sub
from foldcheck.dialects.spirv.signatures import (
    Components,
    Floats,
    FloatVectors,
    Instruction,
    Tabled,
    components,
    composed,
    declare,
    is_float,
    taking,
)
from foldcheck.terms import Datum
from foldcheck.terms.floats import Float

Vector = list[Float]


class VectorTimesScalar(Instruction, name="spirv.VectorTimesScalar"):
    T = same_type(FloatVectors)
    vector, scalar = operand(T), operand(element_of(T))
    out = result(T)

    def meaning(self, ctx: Context, lane: Float, scalar: Float) -> Float:
        return mul(ctx, lane, scalar)


class Geometric(Tabled):
    lanewise = False

    def meaning(self, ctx: Context, *operands: Datum) -> Datum:
        value = self.row(ctx, *map(components, operands))
        return composed(value if isinstance(value, list) else [value])


def _dot(ctx: Context, a: Vector, b: Vector) -> Float:
    return reduce(partial(add, ctx), map(partial(mul, ctx), a, b))


def _length(ctx: Context, x: Vector) -> Float:
    return sqrt(ctx, _dot(ctx, x, x))


def _distance(ctx: Context, a: Vector, b: Vector) -> Float:
    return _length(ctx, [*map(partial(sub, ctx), a, b)])


def _normalize(ctx: Context, x: Vector) -> Vector:
    length = _length(ctx, x)
    return [div(ctx, lane, length) for lane in x]


def _cross(ctx: Context, a: Vector, b: Vector) -> Vector:
    pairs = (1, 2), (2, 0), (0, 1)
    return [sub(ctx, mul(ctx, a[i], b[j]), mul(ctx, b[i], a[j])) for i, j in pairs]


def _reflect(ctx: Context, incident: Vector, normal: Vector) -> Vector:
    twice = mul(ctx, normal[0].like(2), _dot(ctx, normal, incident))
    return [sub(ctx, i, mul(ctx, twice, n)) for i, n in zip(incident, normal, strict=True)]


declare(taking(2, FloatVectors, element_of, Geometric), {"Dot": _dot})
declare(taking(1, Floats, element_of, Geometric), {"GL.Length": _length})
declare(taking(2, Floats, element_of, Geometric), {"GL.Distance": _distance})
declare(taking(1, Floats, base=Geometric), {"GL.Normalize": _normalize})
declare(taking(2, Floats, base=Geometric), {"GL.Reflect": _reflect})
declare(taking(2, Components(is_float, (3,)), base=Geometric), {"GL.Cross": _cross})
