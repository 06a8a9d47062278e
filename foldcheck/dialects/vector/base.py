"""What all vector ops share: sets of types, and a check of their shapes."""

from foldcheck.dialects import Op, Types
from foldcheck.dialects.vector.shapes import Vectors, is_element
from foldcheck.errors import Unsupported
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

    def is_valid(self) -> bool:
        """Whether the shapes, element types and attributes agree with each other."""
        return True

    def check(self) -> None:
        super().check()
        if not self.is_valid():
            values = self.operation.operands + self.operation.results
            types = ", ".join(dict.fromkeys(str(value.type) for value in values))
            raise Unsupported(f"{self.name} has no meaning on {types}", self.name)

    def has_one_element_type(self, *values: Value | None) -> bool:
        """Of these values, or of all operands and results."""
        given = values or (*self.operation.operands, *self.operation.results)
        return len({value.type.element for value in given if value}) <= 1
