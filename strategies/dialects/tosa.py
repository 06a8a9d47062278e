"""Generators for the `tosa` dialect. Each op is drawn on the types that the specification has."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

from foldcheck.dialects import Builder, Discard, Types
from foldcheck.dialects.tensor.signatures import type_of
from foldcheck.dialects.tosa import conversions, elementwise, layout, products, reductions, windows
from foldcheck.dialects.tosa.base import TosaOp, is_real
from foldcheck.ir import (
    I1,
    I8,
    I32,
    INDEX,
    Attribute,
    FloatAttr,
    IntArrayAttr,
    OpaqueAttr,
    Operation,
    Type,
    TypeAttr,
    Value,
    dense_attr,
    integer_attr,
    integer_type,
    parse_type,
    tensor_type,
)
from foldcheck.protocol.forms import OpForm
from foldcheck.strategies.constant_values import draw_element
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import factors, grow_one_of
from foldcheck.strategies.operands.shaped import Drawing, Extents

_I16 = integer_type(16)
_REALS = "f32 f16 bf16"
_INTEGERS = "i8 i16 i32"
_ALL = f"i1 {_INTEGERS} {_REALS}"
_NARROWER_PROFILES = {
    **dict.fromkeys(("add", "sub", "abs", "maximum", "minimum", "reduce_sum"), f"i32 {_REALS}"),
    **dict.fromkeys(("equal", "greater", "greater_equal"), f"i32 {_REALS}"),
    **dict.fromkeys(("intdiv", "clz"), "i32"),
    **dict.fromkeys(("bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not"), _INTEGERS),
    **dict.fromkeys(("clamp", "max_pool2d", "avg_pool2d"), f"i8 i16 {_REALS}"),
    "reduce_product": _REALS,
    "rescale": _INTEGERS,
    "table": "i8 i16",
}
"""The element types of the ops that the specification gives fewer than their signatures do."""


class Site(Drawing):
    """The draws for one op."""

    def __init__(self, builder: Builder, name: str) -> None:
        super().__init__(builder)
        self.dynamism = 0
        self.may_vary = builder.accepts(name, OpForm.VARIABLE_PARAMETERS)
        self.has_variables = self.may_vary and self.draw.chance(0.1)

    def operand(self, extents: Sequence[int], element: Type) -> Value:
        value = self.builder.value(tensor_type(extents, element))
        self.plan.shapes[value] = tuple(extents)
        return value

    def numbers_in(self, element: Any, numbers: Sequence[int], shape: Sequence[int] = ()) -> Value:
        type = tensor_type(shape or [len(numbers)], element)
        bits = [n % (1 << element.width) for n in numbers]
        return self.builder.constant(type, dense_attr(bits, type))

    def parameter(self, element: Type, numbers: Sequence[int]) -> Value:
        if self.has_variables:
            return self.builder.argument(tensor_type([len(numbers)], element))
        return self.numbers_in(element, numbers)

    def zero_point(self, element: Type) -> Value:
        number = self.draw.pick((0, 0, 1, -3, 127, -128)) if element is I8 else 0
        return self.numbers_in(element, [number])

    def listing(self, numbers: Sequence[int]) -> Value:
        values = dense_attr([n % (1 << 64) for n in numbers], tensor_type([len(numbers)], INDEX))
        type = parse_type(f"!tosa.shape<{len(numbers)}>")
        op = self.builder.emit("tosa.const_shape", (), [type], {"values": values})
        # It is no link of the chain of ops.
        self.builder.existing(lambda value: value is op.result)
        return op.result

    def axis(self, value: Value) -> int:
        return self.draw.integer(0, type_of(value).rank - 1)


class Tosa(Generator, of=TosaOp):
    """`on(site, source)` adds the op, given the operand that carries the chain on."""

    weight = 1
    ranks: ClassVar[tuple[int, int]] = (1, 4)
    is_static: ClassVar[bool] = False
    elements: ClassVar[str] = _ALL
    place: ClassVar[int] = 0
    """Of that operand."""
    producers: ClassVar[tuple[str, ...]] = ()
    """The ops that its patterns look for before it."""

    def __init__(self, op: Any = None) -> None:
        super().__init__(op)
        names = _NARROWER_PROFILES.get(self.name.removeprefix("tosa."), self.elements).split()
        accepts = self.op.operand_fields[self.place].constraint.accepts
        types = [type for type in map(parse_type, names) if accepts(tensor_type([1], type))]
        self.wanted = Types(
            types.__contains__,
            "tensor",
            min_rank=self.ranks[0],
            max_rank=self.ranks[1],
            static=self.is_static,
        )

    def generate(self, builder: Builder) -> Operation:
        if self.producers and builder.draw.chance(0.3):
            grow_one_of(builder, [f"tosa.{builder.draw.pick(self.producers)}"])
        site, source = Site(builder, self.name), builder.value(self.wanted)
        if 0 in site.shape(source) or type_of(source).extras:
            raise Discard
        return self.on(site, source)

    def on(self, site: Site, source: Value) -> Operation:
        raise NotImplementedError

    def add(
        self,
        site: Site,
        operands: Sequence[Any],
        shape: Sequence[int | None],
        extents: Sequence[int],
        element: Type,
        **attributes: Attribute,
    ) -> Operation:
        """`shape` is the result's as its type states it, and `extents` as it is planned."""
        op = self.emit(site.builder, operands, [tensor_type(shape, element)], attributes)
        return site.planned(op, extents)

    def like(
        self, site: Site, operands: Sequence[Value], element: Type | None = None, **given: Attribute
    ) -> Operation:
        """An instance whose result has the shape of the operand that carries the chain on."""
        source = operands[self.place]
        type, extents = type_of(source), site.shape(source)
        return self.add(site, operands, type.shape, extents, element or type.element, **given)


class Elementwise(Tosa, of=elementwise.Elementwise):
    ranks = (0, 4)

    def on(self, site: Site, source: Value) -> Operation:
        op: Any = self.op
        type, count = source.type.element, len(op.operand_fields) - op.parameters
        inputs = [source, *[self.partner(site, source, type) for _ in range(count - 1)]]
        inputs = inputs[::-1] if site.draw.chance(0.4) else inputs
        return self.with_inputs(site, inputs, type)

    def with_inputs(self, site: Site, inputs: list[Value], type: Type) -> Operation:
        is_test = issubclass(self.op, elementwise.Comparison)
        return self.broadcast(site, inputs, (), I1 if is_test else type)

    def partner(self, site: Site, source: Value, element: Type) -> Value:
        """Of the same extents, but for some where one of the two has 1."""
        shape, extents, draw = list(type_of(source).shape), list(site.shape(source)), site.draw
        for axis in range(len(shape)) if draw.chance(0.4) else ():
            if draw.chance(0.5):
                shape[axis] = extents[axis] = draw.integer(2, 3) if shape[axis] == 1 else 1
        value = site.builder.value(tensor_type(shape, element))
        if site.plan.shapes.setdefault(value, tuple(extents)) != tuple(extents):
            raise Discard
        return value

    def broadcast(
        self, site: Site, inputs: list[Value], parameters: Sequence[Value], element: Type
    ) -> Operation:
        columns = list(zip(*map(site.shape, inputs), strict=True))
        if any(len({*column, 1}) > 2 for column in columns):
            raise Discard
        stated = zip(*[type_of(value).shape for value in inputs], strict=True)
        shape = [max(column, key=lambda n: n or 1.5) for column in stated]
        return self.add(site, [*inputs, *parameters], shape, [*map(max, columns)], element)


class Mul(Elementwise, of=elementwise.Mul):
    weight = 2

    def with_inputs(self, site: Site, inputs: list[Value], type: Type) -> Operation:
        if type is I32:
            shift = site.parameter(I8, [site.draw.pick((0, 0, 1, 2, 8, 31, 32))])
        else:
            shift = site.numbers_in(I8, [0])
        return self.broadcast(site, inputs, [shift], type if is_real(type) else I32)


class Select(Elementwise, of=elementwise.Select):
    place = 1

    def on(self, site: Site, source: Value) -> Operation:
        condition = self.partner(site, source, I1)
        if site.draw.chance(0.3):
            extents = site.shape(condition)
            negation = site.builder.emit("tosa.logical_not", [condition], [condition.type])
            condition = site.planned(negation, extents).result
        other = self.partner(site, source, source.type.element)
        return self.broadcast(site, [condition, source, other], (), source.type.element)


class Negate(Elementwise, of=elementwise.Negate):
    def on(self, site: Site, source: Value) -> Operation:
        return self.like(site, [source, *[site.zero_point(source.type.element) for _ in "io"]])


class Clamp(Elementwise, of=elementwise.Clamp):
    weight = 2
    producers = ("clamp",)

    def on(self, site: Site, source: Value) -> Operation:
        type: Any = source.type.element
        ends: list[Attribute]
        if is_real(type):
            numbers = (0.0, 6.0, -1.0, 1.0, 0.5, 20.0, -math.inf, math.inf)
            reals = sorted(site.draw.pick(numbers) for _ in range(2))
            ends = [FloatAttr(type.format.encode(x), type) for x in reals]
        else:
            bits: list[Any] = [draw_element(site.draw, type, ()) for _ in range(2)]
            ends = [*sorted((integer_attr(x, type) for x in bits), key=lambda x: x.value)]
        return self.like(site, [source], min_val=ends[0], max_val=ends[1])


class Cast(Elementwise, of=conversions.Cast):
    weight = 3

    def on(self, site: Site, source: Value) -> Operation:
        return self.like(site, [source], site.builder.element(self.wanted.element))


class Rescale(Tosa, of=conversions.Rescale):
    is_static = True

    def on(self, site: Site, source: Value) -> Operation:
        draw, old = site.draw, source.type.element
        new, is_wide, per_channel = draw.pick((I8, _I16, I32)), draw.chance(0.7), draw.chance(0.3)
        channels, top = range(site.shape(source)[-1] if per_channel else 1), 30 if is_wide else 14
        multipliers = [draw.pick((1 << top, draw.below(2 << top))) for _ in channels]
        shifts = [top + draw.pick((0, 1, 2, 3, 8, -2)) for _ in channels]
        can_be_unsigned = site.may_vary and I32 not in (old, new)
        unsigned = draw.pick(("", "", "input", "output")) if can_be_unsigned else ""
        mode = "DOUBLE_ROUND" if is_wide and draw.chance(0.5) else "SINGLE_ROUND"
        operands = [
            source,
            site.parameter(I32 if is_wide else _I16, multipliers),
            site.parameter(I8, shifts),
            *map(site.zero_point, (old, new)),
        ]
        flags = {"scale32": is_wide, "per_channel": per_channel}
        flags |= {f"{side}_unsigned": side == unsigned for side in ("input", "output")}
        attributes: dict[str, Any] = {key: integer_attr(flag, I1) for key, flag in flags.items()}
        attributes["rounding_mode"] = OpaqueAttr(f"#tosa.rounding_mode<{mode}>")
        return self.like(site, operands, new, **attributes)


class ApplyScale(Generator, of=conversions.ApplyScale):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        shift = builder.constant(I8, builder.draw.pick((30, 2, 31, 32, 33, 62)))
        return self.emit(builder, [builder.value(I32), builder.value(I32), shift], [I32])


class Table(Tosa, of=conversions.Table):
    def on(self, site: Site, source: Value) -> Operation:
        type = source.type.element
        table = site.builder.argument(tensor_type([256 if type is I8 else 513], type))
        return self.like(site, [source, table], I8 if type is I8 else I32)


def _replaced(items: Sequence[Any], axis: int, *new: Any) -> list[Any]:
    return [*items[:axis], *new, *items[axis + 1 :]]


class Reduce(Tosa, of=[reductions.Reduce, reductions.ArgMax]):
    def on(self, site: Site, source: Value) -> Operation:
        axis, is_place = site.axis(source), self.op is reductions.ArgMax
        shape, extents = (
            _replaced(x, axis, *[1] * (not is_place))
            for x in (type_of(source).shape, site.shape(source))
        )
        element = I32 if is_place else source.type.element
        return self.add(site, [source], shape, extents, element, axis=integer_attr(axis, I32))


class Identity(Tosa, of=layout.Identity):
    def on(self, site: Site, source: Value) -> Operation:
        return self.like(site, [source])


class Reverse(Tosa, of=layout.Reverse):
    def on(self, site: Site, source: Value) -> Operation:
        return self.like(site, [source], axis=integer_attr(site.axis(source), I32))


class Move(Tosa):
    weight = 2


class Reshape(Move, of=layout.Reshape):
    ranks = (0, 4)

    def on(self, site: Site, source: Value) -> Operation:
        draw, type = site.draw, type_of(source)
        extents = factors(draw, math.prod(site.shape(source)), draw.integer(1, 4))
        stated, shape = list(extents), list[int | None](extents)
        if not type.is_static or draw.chance(0.2):
            axis = draw.below(len(extents))
            stated[axis], shape[axis] = -1, extents[axis] if type.is_static else None
        return self.add(site, [source, site.listing(stated)], shape, extents, type.element)


class Transpose(Move, of=layout.Transpose):
    producers = ("transpose",)

    def on(self, site: Site, source: Value) -> Operation:
        type, planned = type_of(source), site.shape(source)
        order = site.draw.permutation(type.rank)
        shape, extents = [type.shape[n] for n in order], [planned[n] for n in order]
        perms = IntArrayAttr(tuple(order), I32)
        return self.add(site, [source], shape, extents, type.element, perms=perms)


class Slice(Move, of=layout.Slice):
    producers = ("concat", "pad")

    def on(self, site: Site, source: Value) -> Operation:
        draw, old = site.draw, site.shape(source)
        sizes = [draw.integer(1, n) if draw.chance(0.6) else n for n in old]
        starts = [draw.integer(0, n - size) for n, size in zip(old, sizes, strict=True)]
        # A size of -1 takes the rest.
        rows = zip(starts, sizes, old, strict=True)
        stated = [-1 if a + n == end and draw.chance(0.1) else n for a, n, end in rows]
        operands = [source, site.listing(starts), site.listing(stated)]
        return self.add(site, operands, sizes, sizes, source.type.element)


class Tile(Move, of=layout.Tile):
    def on(self, site: Site, source: Value) -> Operation:
        type = type_of(source)
        times = [site.draw.pick((1, 1, 2, 3)) for _ in type.shape]
        shape = [n and n * k for n, k in zip(type.shape, times, strict=True)]
        extents = [n * k for n, k in zip(site.shape(source), times, strict=True)]
        return self.add(site, [source, site.listing(times)], shape, extents, type.element)


def _pad(site: Site, source: Value, amounts: Sequence[int], filler: Value) -> Operation:
    type, totals = (
        type_of(source),
        [a + b for a, b in zip(amounts[::2], amounts[1::2], strict=True)],
    )
    new = type.with_shape([n and n + k for n, k in zip(type.shape, totals, strict=True)])
    op = layout.Pad.emit(site.builder, [source, site.listing(amounts), filler], [new])
    return site.planned(op, [n + k for n, k in zip(site.shape(source), totals, strict=True)])


class Pad(Move, of=layout.Pad):
    def on(self, site: Site, source: Value) -> Operation:
        amounts = [site.draw.pick((0, 0, 0, 1, 2)) for _ in range(2 * type_of(source).rank)]
        return _pad(site, source, amounts, site.operand([1], source.type.element))


class Concat(Move, of=layout.Concat):
    is_static = True
    producers = ("concat",)

    def on(self, site: Site, source: Value) -> Operation:
        axis, old, element = site.axis(source), site.shape(source), source.type.element
        inputs = [source]
        for _ in range(site.draw.pick((1, 1, 2, 0))):
            part = site.operand(_replaced(old, axis, site.builder.extent()), element)
            inputs.insert(site.draw.below(len(inputs) + 1), part)
        new = _replaced(old, axis, sum(site.shape(part)[axis] for part in inputs))
        return self.add(site, [inputs], new, new, element, axis=integer_attr(axis, I32))


class Indexed(Tosa, of=[layout.Gather, layout.Scatter]):
    ranks, is_static, elements = (3, 3), True, f"{_INTEGERS} {_REALS}"

    def on(self, site: Site, source: Value) -> Operation:
        (batch, rows, channels), element = site.shape(source), source.type.element
        count = site.draw.integer(1, rows)
        if site.draw.chance(0.5):
            indices = site.builder.argument(tensor_type([batch, count], I32))
        else:
            listed = [n for _ in range(batch) for n in site.draw.permutation(rows)[:count]]
            indices = site.numbers_in(I32, listed, [batch, count])
        part = batch, count, channels
        if self.op is layout.Gather:
            return self.add(site, [source, indices], part, part, element)
        return self.like(site, [source, indices, site.operand(part, element)])


class Windowed(Tosa):
    ranks, is_static = (4, 4), True

    def windows(
        self, site: Site, source: Value, *, dilates: bool
    ) -> tuple[Value, Extents, Extents, dict[str, Attribute]]:
        """The image, which may have been padded, the kernel, the result's sides, and the rest."""
        draw, count = site.draw, type_of(source).rank - 2
        if count == 2 and draw.chance(0.25):
            type = source.type.element
            filler = site.zero_point(type) if draw.chance(0.6) else site.operand([1], type)
            amounts = [0, 0, *[draw.below(2) for _ in range(4)], 0, 0]
            source = _pad(site, source, amounts, filler).result
        kernel, sides = [], []
        lists: dict[str, list[int]] = {"pad": [], "stride": [], "dilation": []}
        for extent in site.shape(source)[1:-1]:
            size, dilation = draw.integer(1, 3), draw.pick((1, 1, 2)) if dilates else 1
            pad = [draw.below(size) if draw.chance(0.4) else 0 for _ in range(2)]
            if (room := extent + sum(pad) - (size - 1) * dilation - 1) < 0:
                size, pad, room = 1, [0, 0], extent - 1
            stride = draw.divisor(room) if room else draw.integer(1, 2)
            kernel.append(size)
            sides.append(room // stride + 1)
            for key, numbers in ("pad", pad), ("stride", [stride]), ("dilation", [dilation]):
                lists[key] += numbers
        if not dilates:
            lists["kernel"] = kernel
            del lists["dilation"]
        attributes: dict[str, Attribute] = {k: IntArrayAttr(tuple(x)) for k, x in lists.items()}
        return source, tuple(kernel), tuple(sides), attributes


def _sum_type(element: Type) -> Type:
    return parse_type("f32") if element.text == "bf16" else element if is_real(element) else I32


class Pool(Windowed, of=windows.Pool):
    def on(self, site: Site, source: Value) -> Operation:
        source, _, sides, attributes = self.windows(site, source, dilates=False)
        (batch, *_, channels), type, operands = site.shape(source), source.type.element, [source]
        if self.op is windows.AvgPool:
            operands += [site.zero_point(type), site.zero_point(type)]
            attributes["acc_type"] = TypeAttr(_sum_type(type))
        shape = batch, *sides, channels
        return self.add(site, operands, shape, shape, type, **attributes)


class Product(Tosa):
    is_static, elements = True, "i8 f32 f16"

    def product(
        self,
        site: Site,
        source: Value,
        weights: Sequence[int],
        shape: Sequence[int],
        **attributes: Attribute,
    ) -> Operation:
        old = source.type.element
        new, operands = _sum_type(old), [source, site.operand(weights, old)]
        if issubclass(self.op, products.Biased):
            is_shared = site.may_vary and site.draw.chance(0.2)
            operands.append(site.operand([1 if is_shared else shape[-1]], new))
        if issubclass(self.op, products.Convolution):
            attributes["acc_type"] = TypeAttr(new)
        operands += [site.zero_point(old), site.zero_point(old)]
        return self.add(site, operands, shape, shape, new, **attributes)


class MatMul(Product, of=products.MatMul):
    ranks = (3, 3)

    def on(self, site: Site, source: Value) -> Operation:
        (batch, rows, depth), columns = site.shape(source), site.builder.extent()
        return self.product(site, source, (batch, depth, columns), (batch, rows, columns))


class FullyConnected(Product, of=products.FullyConnected):
    ranks = (2, 2)

    def on(self, site: Site, source: Value) -> Operation:
        (rows, depth), columns = site.shape(source), site.builder.extent()
        return self.product(site, source, (columns, depth), (rows, columns))


class Conv(Windowed, Product, of=products.Sliding):
    def on(self, site: Site, source: Value) -> Operation:
        source, kernel, sides, attributes = self.windows(site, source, dilates=True)
        (batch, *_, channels), count = site.shape(source), site.draw.integer(1, 2)
        weights = count, *kernel, channels
        if self.op is products.DepthwiseConv2D:
            weights, count = (*kernel, channels, count), channels * count
        return self.product(site, source, weights, (batch, *sides, count), **attributes)


class Conv3D(Conv, of=products.Conv3D):
    ranks = (5, 5)


class TransposeConv(Product, of=products.TransposeConv2D):
    ranks = (4, 4)

    def on(self, site: Site, source: Value) -> Operation:
        draw, (batch, *old, channels) = site.draw, site.shape(source)
        count, *kernel = (draw.integer(1, 2) for _ in range(3))
        strides = [draw.integer(1, 2) for _ in old]
        pad = [draw.pick((0, 0, 1)) for _ in range(4)]
        sides = [
            (old[n] - 1) * strides[n] + kernel[n] + sum(pad[2 * n : 2 * n + 2]) for n in (0, 1)
        ]
        lists = {"stride": IntArrayAttr(tuple(strides)), "out_pad": IntArrayAttr(tuple(pad))}
        weights, shape = (count, *kernel, channels), (batch, *sides, count)
        return self.product(site, source, weights, shape, **lists)
