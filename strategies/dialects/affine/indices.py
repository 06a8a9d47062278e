"""Ops that compute indices."""

from foldcheck.dialects import Builder
from foldcheck.dialects.affine import indices
from foldcheck.ir import INDEX, AffineMap, Operation, Value
from foldcheck.strategies.dialects.affine import drawing
from foldcheck.strategies.dialects.scf.parallel import split
from foldcheck.strategies.generator import Generator


class Apply(Generator, of="affine.apply"):
    weight = 20

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawn = drawing.Expressions(builder)
        expression = drawn.expression(builder.draw.pick((1, 2, 2, 2, 2, 3, 0)))
        map = AffineMap(drawn.dimensions, drawn.symbols, (expression,))
        return cls.emit(builder, [drawn.operands], [INDEX], {"map": map})


class Extreme(Generator, of=indices.Extreme):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawn = drawing.Expressions(builder)
        map = drawn.map(builder.draw.integer(1, 3))
        if builder.draw.chance(0.5):
            map = AffineMap(map.dimensions, map.symbols, (*map.results, drawing.number(builder)))
        return cls.emit(builder, [drawn.operands], [INDEX], {"map": map})


class Delinearize(Generator, of="affine.delinearize_index"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw, linear = builder.draw, builder.value(INDEX)
        rank = draw.pick((2, 2, 3, 3, 1, 4))
        is_recent = builder.accepts(cls.name, "static_basis")
        basis = drawing.basis(builder, rank - (is_recent and rank > 1 and draw.chance(0.4)))
        static, dynamic = split(builder, basis, is_recent)
        return cls.emit(builder, [linear, dynamic], [INDEX] * rank, {"static_basis": static})


class Linearize(Generator, of="affine.linearize_index"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        indices: list[Value] = []
        part = builder.existing(lambda v: v.owner is not None and v.owner.name == Delinearize.name)
        if part and part.owner and draw.chance(0.8):
            indices += part.owner.results[draw.pick((0, 0, 1)) :][: draw.pick((4, 4, 2))]
        for _ in range(draw.below(2) if indices else draw.integer(1, 3)):
            index = builder.constant(INDEX, 0) if draw.chance(0.15) else builder.value(INDEX)
            indices.insert(draw.pick((0, len(indices))), index)
        static, dynamic = split(builder, drawing.basis(builder, len(indices) - draw.chance(0.4)))
        op = cls.emit(builder, [indices, dynamic], [INDEX], {"static_basis": static})
        # MLIR reads this flag only among the properties.
        op.properties = tuple(op.attributes)
        return op
