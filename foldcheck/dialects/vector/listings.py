"""Ops between a vector and the list of its lanes."""

from collections.abc import Sequence
from math import prod

from foldcheck.dialects import Context, operand, operands, result, results
from foldcheck.dialects.vector.base import FixedVector, Scalar, VectorOp
from foldcheck.dialects.vector.shapes import extents_of, run_shape
from foldcheck.ir import Value
from foldcheck.terms import Lane, Shaped
from foldcheck.terms.shaped import positions


class Listing(VectorOp):
    def lists(self, lanes: Sequence[Value], vector: Value) -> bool:
        return len(lanes) == prod(extents_of(vector)) and self.has_one_element_type()


class ToElements(Listing, name="vector.to_elements"):
    source = operand(FixedVector)
    lanes = results(Scalar)

    def is_valid(self) -> bool:
        return self.lists(self.lanes, self.source)

    def meaning(self, ctx: Context, source: Shaped) -> list[Lane]:
        return [source.at(at) for at in positions(extents_of(self.source))]


class FromElements(Listing, name="vector.from_elements"):
    lanes = operands(Scalar)
    out = result(FixedVector)

    def is_valid(self) -> bool:
        return self.lists(self.lanes, self.out)

    def meaning(self, ctx: Context, lanes: list[Lane]) -> Shaped:
        return Shaped.of(run_shape(ctx, self.out), lanes)
