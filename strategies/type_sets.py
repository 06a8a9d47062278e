"""Draws a type from a set that a signature describes."""

from foldcheck.dialects import Builder, Constraint, Discard, Types
from foldcheck.dialects.tensor.signatures import Containers
from foldcheck.dialects.vector.shapes import Dim, Dims, Vectors, vector_of
from foldcheck.ir import (
    ComplexType,
    MemRefType,
    ShapedType,
    Type,
    VectorType,
    memref_type,
    tensor_type,
    vector_type,
)
from foldcheck.protocol.forms import OpForm
from foldcheck.semantics.memory.layouts import Layout, plain_layout

_RANKS = (1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 0, 0)


def draw_type(wanted: Constraint, builder: Builder) -> Type:
    if isinstance(wanted, Vectors):
        return _vector(wanted, builder)
    if isinstance(wanted, Containers):
        return _container(wanted, builder)
    if isinstance(wanted, Types):
        return _any(wanted, builder)
    raise NotImplementedError(f"{type(wanted).__name__} has no method draw(builder)")


def can_be_opened(type: Type) -> bool:
    return isinstance(type, ShapedType) and type.rank > 0 and type.is_static and not type.extras


def opened(type: Type, wanted: Constraint) -> Type:
    """With a last extent that is known only at run time, if `wanted` allows that."""
    if not isinstance(type, ShapedType) or not type.rank or type.extras:
        return type
    if isinstance(type, VectorType):
        new = type.with_shape(type.shape, [*type.scalable[:-1], True])
    else:
        new = type.with_shape([*type.shape[:-1], None])
    return new if wanted.accepts(new) else type


def _any(wanted: Types, builder: Builder) -> Type:
    draw, element = builder.draw, builder.element(wanted.element)
    shaped = [container for container in wanted.containers if container != "scalar"]
    if "scalar" in wanted.containers and not (shaped and draw.chance(0.12)):
        return element
    container = draw.pick(shaped)
    if container == "vector" and isinstance(element, ComplexType):
        raise Discard
    most = 3 if wanted.max_rank is None else wanted.max_rank
    # Not every engine takes a vector of rank 0 on a lanewise op.
    least = max(wanted.min_rank, container == "vector" and "scalar" in wanted.containers)
    ranks = [rank for rank in (1, 1, 1, 2, 2, 2, 2, 3, 3, 0) if least <= rank <= most]
    shape = [builder.extent() for _ in range(draw.pick(ranks or [wanted.min_rank]))]
    if container == "vector":
        scales = bool(shape) and not wanted.static and draw.chance(0.1)
        return vector_type(shape, element, [*[False] * (len(shape) - scales), *[True] * scales])
    dynamic = not wanted.static and draw.chance(0.3)
    extents = [None if dynamic and draw.chance(0.6) else extent for extent in shape]
    return (tensor_type if container == "tensor" else memref_type)(extents, element)


def _container(wanted: Containers, builder: Builder) -> Type:
    type = wanted.ranked[-1 if builder.draw.chance(0.25) else 0].draw(builder)
    assert isinstance(type, ShapedType)
    if type.rank == 2 and builder.draw.chance(0.25):
        # Only where extents are equal does a mix-up of dimensions pass the verifier.
        type = type.with_shape([builder.draw.integer(2, 3)] * 2)
    return with_drawn_layout(builder, type) if isinstance(type, MemRefType) else type


def with_drawn_layout(builder: Builder, type: MemRefType) -> MemRefType:
    draw = builder.draw
    if not draw.chance(0.35):
        return type
    order = draw.permutation(type.rank) if draw.chance(0.25) else list(range(type.rank))
    gaps = [n and n + draw.pick((0, 0, 0, 1)) for n in type.shape]
    nested = plain_layout([gaps[axis] for axis in order]).strides
    strides = [None if draw.chance(0.4) else nested[order.index(n)] for n in range(type.rank)]
    layout = Layout(tuple(strides), draw.pick((0, None, 0, None, 1, 3)))
    return memref_type(type.shape, type.element, *layout.written)


def _vector(wanted: Vectors, builder: Builder) -> VectorType:
    most = 4 if wanted.max_rank is None else wanted.max_rank
    ranks = [n for n in _RANKS if wanted.min_rank <= n <= most]
    dims = draw_dims(builder, builder.draw.pick(ranks), not wanted.static)
    return vector_of(dims, builder.element(wanted.element))


def draw_dims(builder: Builder, rank: int, scalable: bool = False) -> Dims:
    draw = builder.draw
    dims = [Dim(builder.extent()) for _ in range(rank)]
    if rank > 1 and draw.chance(0.2):
        dims = [Dim(draw.pick((2, 2, 3)))] * rank
    if scalable and rank and draw.chance(0.12):
        anywhere = builder.accepts("vector.broadcast", OpForm.INNER_SCALABLE)
        for axis in (-1, draw.below(rank)) if anywhere else (-1,):
            if draw.chance(0.8):
                dims[axis] = dims[axis]._replace(scalable=True)
    return tuple(dims)
