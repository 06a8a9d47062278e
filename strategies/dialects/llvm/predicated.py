"""The generator of reductions under a mask. It draws no length past the end."""

from foldcheck.dialects import Builder
from foldcheck.dialects.llvm import predicated
from foldcheck.dialects.llvm.base import is_native_float, rows
from foldcheck.dialects.vector.shapes import dims_of, vector_of
from foldcheck.ir import I1, I32, Operation
from foldcheck.semantics.constraints import is_fixed_integer
from foldcheck.strategies.dialects.llvm.base import Verified


class Predicated(Verified, of=predicated.Predicated):
    def generate(self, builder: Builder) -> Operation:
        is_float = issubclass(self.op, predicated.OfFloats)
        row = builder.value(rows(is_native_float if is_float else is_fixed_integer))
        dims, element = dims_of(row), row.type.element
        length = builder.constant(I32, dims[0].extent - builder.draw.pick((0, 0, 0, 1)))
        operands = [builder.value(element), row, builder.value(vector_of(dims, I1)), length]
        return self.emit(builder, operands, [element])
