"""Generators for the `index` dialect."""

from foldcheck.dialects import Builder
from foldcheck.ir import INDEX, Operation, index_attr
from foldcheck.strategies.dialects import arith
from foldcheck.strategies.generator import Generator
from foldcheck.terms.integers import edge_integers


class Constant(Generator, of="index.constant"):
    def generate(self, builder: Builder) -> Operation:
        value = index_attr(builder.draw.pick(edge_integers(INDEX.width)))
        return self.emit(builder, [], [INDEX], {"value": value})


class Shift(arith.Shift, of=["index.shl", "index.shrs", "index.shru"]): ...


_DIVISIONS = ("divs", "divu", "ceildivs", "ceildivu", "floordivs", "rems", "remu")


class Division(arith.Division, of=[f"index.{name}" for name in _DIVISIONS]): ...
