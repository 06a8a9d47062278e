"""What all vector ops share: sets of types, and a check of their elements."""

from foldcheck.dialects import Op, Types
from foldcheck.dialects.vector.shapes import Vectors, is_element
from foldcheck.ir import Value

Vector = Vectors()
RankedVector = Vectors(min_rank=1)
FlatVector = Vectors(max_rank=1)
Row = Vectors(min_rank=1, max_rank=1)
FixedVector = Vectors(static=True)
Scalar = Types(is_element)
ScalarOrVector = Types(is_element, "scalar", "vector")


class VectorOp(Op):
    lanewise = False

    def has_one_element_type(self, *values: Value | None) -> bool:
        """Of these values, or of all operands and results."""
        given = values or (*self.operation.operands, *self.operation.results)
        return len({value.type.element for value in given if value}) <= 1
