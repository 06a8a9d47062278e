"""The parts of a transfer: its base, its indices, and the axes that its vector runs along."""

from typing import NamedTuple

from foldcheck.dialects.vector.shapes import Dims, dims_of, vector_of
from foldcheck.dialects.vector.storage import type_of
from foldcheck.ir import AffineMap, AffineVariable, Attribute, IntegerAttr, Operation, Type, Value

READ, WRITE = "vector.transfer_read", "vector.transfer_write"
Axes = tuple[int | None, ...]
"""For each dimension of the vector, the base's that it runs along; `None` if it is broadcast."""


def axes_of(map: Attribute) -> Axes | None:
    """`None` for a map that no transfer can have."""
    if not isinstance(map, AffineMap) or map.symbols:
        return None
    named = [entry.position for entry in map.results if isinstance(entry, AffineVariable)]
    if len(set(named)) + map.results.count(0) != len(map.results):
        return None
    return tuple(e.position if isinstance(e, AffineVariable) else None for e in map.results)


def mask_order(axes: Axes) -> list[int]:
    """The dimensions of the vector that its mask has."""
    return [n for _, n in sorted((axis, n) for n, axis in enumerate(axes) if axis is not None)]


class Plan(NamedTuple):
    base: Value
    indices: list[Value]
    axes: Axes
    dims: Dims

    @property
    def vector_type(self) -> Type:
        return vector_of(self.dims, self.base.type.element)

    def size_along(self, axis: int) -> int:
        return self.dims[self.axes.index(axis)].extent if axis in self.axes else 1


def plan_of(op: Operation) -> Plan:
    vector, base = op.operands[:2] if op.name == WRITE else (op.result, op.operands[0])
    indices = op.operands[1 + (op.name == WRITE) :][: type_of(base).rank]
    return Plan(base, indices, axes_of(op.attributes["permutation_map"]) or (), dims_of(vector))


def known_index(value: Value) -> int | None:
    attribute = value.owner.attributes.get("value") if value.owner else None
    return attribute.value if isinstance(attribute, IntegerAttr) else None
