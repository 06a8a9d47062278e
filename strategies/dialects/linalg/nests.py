"""Draws the operands and the bodies of structured ops."""

from collections.abc import Callable, Mapping, Sequence

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.linalg.structured import Axes
from foldcheck.dialects.tensor.signatures import Containers, type_of
from foldcheck.ir import (
    I32,
    Attribute,
    FloatType,
    IntArrayAttr,
    Operation,
    Shape,
    TensorType,
    Type,
    Value,
    tensor_type,
)
from foldcheck.semantics.constraints import is_fixed_integer, is_float, is_scalar, width_of
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.strategies.operands.parts import add, block_of, grow_one_of, literal
from foldcheck.strategies.operands.shaped import Drawing, Extents, root

Body = Callable[[list[Value]], Sequence[Value]]

_CONSUMERS = "extract dim cast extract_slice insert_slice pad collapse_shape expand_shape concat"
_UNSEGMENTED = ("linalg.map", "linalg.reduce", "linalg.transpose", "linalg.broadcast")


def is_number(type: Type) -> bool:
    """The named ops have other bodies for `i1`, and none for `index`."""
    return is_float(type) or (is_fixed_integer(type) and width_of(type) > 1)


def anchor(
    drawing: Drawing,
    *producers: str,
    ranks: tuple[int, int | None] = (0, None),
    element: Callable[[Type], bool] = is_scalar,
) -> Value:
    """The operand that the others are drawn to fit."""
    return drawing.source(_Operands(*ranks, element), *producers, "linalg.fill")


class _Operands(Containers):
    """As often floats as integers, where the op computes with them."""

    def __init__(self, low: int, high: int | None, element: Callable[[Type], bool]) -> None:
        super().__init__("tensor", "memref", min_rank=low, max_rank=high, element=element)
        self.computes = element is is_number

    def draw(self, builder: Builder) -> Type:
        type = super().draw(builder)
        is_float_type = self.computes and builder.draw.chance(0.35)
        return type.with_element(builder.element(is_float)) if is_float_type else type


class Loops:
    """The extents of a nest, fitted to one operand. With `exact`, all types state them alike."""

    def __init__(
        self, drawing: Drawing, count: int, value: Value, axes: Axes, *, exact: bool = False
    ) -> None:
        self.drawing, self.value, self.axes, self.exact = drawing, value, list(axes), exact
        planned = dict(zip(axes, drawing.shape(value), strict=True))
        stated = dict(zip(axes, type_of(value).shape, strict=True))
        self.extents = drawing.extents(tuple(map(planned.get, range(count))))
        blurred = drawing.blurred(self.extents)
        self.shape = [stated.get(axis, blurred[axis]) for axis in range(count)]

    def form(self, axes: Axes) -> tuple[Shape, Extents]:
        extents = tuple([self.extents[axis] for axis in axes])
        if not self.exact and self.drawing.draw.chance(0.2):
            return self.drawing.blurred(extents), extents
        return tuple([self.shape[axis] for axis in axes]), extents

    def input(self, axes: Axes, element: Type) -> Value:
        """Often one constant throughout, since most rewrites of inputs look for that."""
        drawing, builder = self.drawing, self.drawing.builder
        keyword, (shape, extents) = type_of(self.value).keyword, self.form(axes)
        if keyword == "tensor" and drawing.draw.chance(0.6):
            scalar = builder.constant(element, _drawn_factor(drawing, element))
            bits = getattr(literal(scalar), "bits", None)
            if bits is not None and None not in shape and not drawing.draw.chance(0.3):
                return builder.constant(tensor_type(shape, element), bits)
            return filled(drawing, scalar, drawing.shaped(keyword, shape, extents, element)).result
        return drawing.shaped(keyword, shape, extents, element)

    def output(self, axes: Axes, element: Type) -> Value:
        """At times the operand that the nest was fitted to, so that the op works in place."""
        drawing, type = self.drawing, type_of(self.value)
        shape, extents = self.form(axes)
        fits = (shape, extents, element) == (type.shape, drawing.shape(self.value), type.element)
        in_place = fits and drawing.draw.chance(0.3 if type.keyword == "memref" else 0.1)
        output = self.value if in_place else drawing.shaped(type.keyword, shape, extents, element)
        in_step = output is self.value and self.axes == list(axes)
        if type.keyword == "memref" and not in_step and root(output) is root(self.value):
            raise Discard
        return output

    def operands(self, maps: Sequence[Axes], elements: Sequence[Type], place: int) -> list[Value]:
        """Inputs and one output, with the operand that the nest was fitted to at `place`."""
        makers = [self.input] * (len(maps) - 1) + [self.output]
        rows = enumerate(zip(makers, maps, elements, strict=True))
        return [self.value if n == place else make(axes, type) for n, (make, axes, type) in rows]


def _drawn_factor(drawing: Drawing, type: Type) -> int | None:
    """At times a number that real programs scale by, where the usual constants are edge cases."""
    if isinstance(type, FloatType) and drawing.draw.chance(0.7):
        return type.format.encode(drawing.draw.pick((2.0, 0.5, 4.0, 0.25, 3.0, 0.1)))
    return drawing.draw.integer(2, 5) if is_number(type) and drawing.draw.chance(0.3) else None


def emit(
    drawing: Drawing,
    name: str,
    inputs: Sequence[Value],
    outputs: Sequence[Value],
    body: Body,
    attributes: Mapping[str, Attribute] | None = None,
) -> Operation:
    builder = drawing.builder
    if not builder.knows(name):
        raise Discard
    on_tensors = isinstance(outputs[0].type, TensorType)
    for output in () if on_tensors else outputs:
        drawing.writable(output)
    block = block_of(value.type.element for value in (*inputs, *outputs))
    with builder.inside(block) as region:
        builder.emit("linalg.yield", body(block.arguments))
    chosen = dict(attributes or {})
    if name not in _UNSEGMENTED:
        chosen[SEGMENTS] = IntArrayAttr((len(inputs), len(outputs)), I32)
    types = [output.type for output in outputs if on_tensors]
    op = builder.emit(name, [*inputs, *outputs], types, chosen, [region])
    drawing.plan.shapes.update(zip(op.results, map(drawing.shape, outputs), strict=False))
    if not on_tensors:
        drawing.read_back(outputs[0])
    return op


def followed(drawing: Drawing, op: Operation, chance: float = 0.15) -> Operation:
    """At times adds a tensor op after `op`: many of linalg's rewrites start at one."""
    if op.results and drawing.draw.chance(chance):
        grow_one_of(drawing.builder, [f"tensor.{drawing.draw.pick(_CONSUMERS.split())}"])
    return op


def filled(drawing: Drawing, scalar: Value, output: Value) -> Operation:
    return emit(drawing, "linalg.fill", [scalar], [output], lambda lanes: lanes[:1])


def converted(drawing: Drawing, lane: Value, type: Type, *, unsigned: bool) -> Value:
    """The cast that the body of a named op makes."""
    old, sign = lane.type, "ui" if unsigned else "si"
    if old is type:
        return lane
    if is_float(old) != is_float(type):
        name = f"fpto{sign}" if is_float(old) else f"{sign}tofp"
    elif width_of(old) == width_of(type):
        raise Discard
    elif width_of(old) > width_of(type):
        name = "truncf" if is_float(old) else "trunci"
    else:
        name = "extf" if is_float(old) else f"ext{sign}"
    return add(drawing.builder, f"arith.{name}", [lane], type).result
