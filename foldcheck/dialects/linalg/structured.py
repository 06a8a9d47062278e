"""What all structured ops share: indexing maps, and a body that computes one step."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, ClassVar

from foldcheck.dialects import (
    Context,
    Kind,
    Op,
    attribute,
    integer,
    operands,
    region,
    result,
    results,
)
from foldcheck.dialects.linalg.formulas import FOREIGN, formula
from foldcheck.dialects.linalg.loops import Nest, Point, plain_axes
from foldcheck.dialects.tensor.extents import as_index
from foldcheck.dialects.tensor.signatures import ShapedOp
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    INDEX,
    AffineMap,
    AffineVariable,
    ArrayAttr,
    Attribute,
    ShapedType,
    TensorType,
    Type,
    VectorType,
    integers_of,
)
from foldcheck.semantics.constraints import is_scalar
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.terms import Int, Shaped

Axes = Sequence[int]
"""The loop of each dimension of an operand."""
Maps = Sequence[AffineMap]
_Types = tuple[Type, ...]


def _read_maps(attribute: Attribute) -> Maps | None:
    if not isinstance(attribute, ArrayAttr):
        return None
    maps = [item for item in attribute.items if isinstance(item, AffineMap)]
    return maps if len(maps) == len(attribute.items) else None


IndexingMaps: Kind[Maps] = Kind(_read_maps)


def projection(loops: int, axes: Sequence[int]) -> AffineMap:
    return AffineMap(loops, 0, tuple([AffineVariable("d", axis) for axis in axes]))


class Structured(ShapedOp):
    """The operands are the inputs, then the outputs. The generic form always shows the body."""

    body_is_implied: ClassVar[bool] = True
    values = operands()
    outs = results()
    body = region()
    cached_maps = attribute(IndexingMaps, name="linalg.memoized_indexing_maps", default=None)

    @property
    def input_count(self) -> int:
        sizes = integers_of(self.operation.attributes.get(SEGMENTS, ArrayAttr(())))
        return sizes[0] if sizes else len(self.values) - 1

    @property
    def shapes(self) -> list[tuple[int | None, ...]]:
        return [getattr(value.type, "shape", ()) for value in self.operation.operands]

    def maps(self) -> Maps:
        """By default each operand is read at the output's position, or whole if it has rank 0."""
        rank = len(self.shapes[-1])
        return [projection(rank, range(rank) if shape else ()) for shape in self.shapes]

    def reductions(self, maps: Maps) -> frozenset[int]:
        """By default, the loops that the output lacks."""
        return frozenset(range(maps[-1].dimensions)).difference(plain_axes(maps[-1]))

    @property
    def reduces(self) -> bool:
        return bool(self.reductions(self.maps()))

    def implied_body(self) -> str:
        """A pattern for the `formula` of the body, if the op's name implies one."""
        return rf"\w+\([^{FOREIGN}]*"

    def is_valid(self) -> bool:
        op = self.operation
        if not op.operands or len(op.regions) != 1 or len(op.regions[0]) != 1:
            return False
        block = op.regions[0][0]
        if not block.operations:
            return False
        if self.body_is_implied:
            unsigned = "unsigned" in f"{op.name} {op.attributes.get('cast')}"
            if not re.fullmatch(self.implied_body(), formula(block, unsigned=unsigned)):
                return False
        rows = (op.operands, op.results, block.arguments, block.operations[-1].operands)
        types = [tuple([value.type for value in row]) for row in rows]
        if not _types_fit(self.input_count, *types):
            return False
        # MLIR goes by the maps that a named op has cached, until it prints the op without them.
        maps = tuple(self.maps())
        is_stale = self.body_is_implied and tuple(self.cached_maps or maps) != maps
        return not is_stale and _maps_fit(maps, types[0])

    @property
    def unread(self) -> Hashable:
        return self.operation.attributes.get("library_call")

    def meaning(self, ctx: Context, data: list[Any]) -> list[Shaped]:
        maps = self.maps()
        return Nest(ctx, data, maps, self.input_count, self.reductions(maps), self.body).run(ctx)


@lru_cache(maxsize=4096)
def _types_fit(
    inputs: int, operands: _Types, results: _Types, lanes: _Types, given: _Types
) -> bool:
    outputs = operands[inputs:]
    return (
        all(is_scalar(type.element) and not isinstance(type, VectorType) for type in operands)
        and all(isinstance(type, ShapedType) for type in outputs)
        and results == tuple([type for type in outputs if isinstance(type, TensorType)])
        and lanes == tuple([type.element for type in operands])
        and given == lanes[inputs:]
    )


@lru_cache(maxsize=4096)
def _maps_fit(maps: Maps, operands: _Types) -> bool:
    """Whether each loop gets its extent from some operand, and the static ones agree."""
    shapes = [getattr(type, "shape", ()) for type in operands]
    if [len(map.results) for map in maps] != [len(shape) for shape in shapes]:
        return False
    extents: dict[int | None, set[int | None]] = {None: set()}
    for map, shape in zip(maps, shapes, strict=True):
        for axis, extent in zip(plain_axes(map), shape, strict=True):
            extents.setdefault(axis, set()).add(extent)
    del extents[None]
    agree = all(len(stated - {None}) < 2 for stated in extents.values())
    return agree and {(map.dimensions, map.symbols) for map in maps} == {(len(extents), 0)}


def declare(base: type[Structured], names: Iterable[str]) -> None:
    """Declares named ops that differ only in their names and bodies."""
    for name in names:
        namespace = {"__module__": base.__module__}
        type(name.title().replace("_", ""), (base,), namespace, name=f"linalg.{name}")


class Yield(Op, name="linalg.yield"):
    terminator = True
    values = operands()


class Index(Op, name="linalg.index"):
    out = result(INDEX)
    dim = attribute(integer())

    def meaning(self, ctx: Context) -> Int:
        (point,) = ctx.provided(Point) or ((),)
        if not 0 <= self.dim < len(point):
            raise Unsupported("linalg.index names no loop around it")
        return as_index(ctx, point[self.dim])
