"""Accesses, index computations, branches and loops."""

from dataclasses import replace
from typing import ClassVar

from foldcheck.dialects import AnyInteger, AnyMemRef, Builder
from foldcheck.dialects.affine import indices
from foldcheck.dialects.affine.regions import Yield
from foldcheck.ir import (
    I1,
    I32,
    INDEX,
    AffineBinary,
    AffineMap,
    AffineSet,
    Attribute,
    MemRefType,
    Operation,
    Type,
    Value,
    dense_attr,
    index_attr,
    integer_attr,
    integer_list,
    memref_type,
    tensor_type,
    types_of,
    vector_type,
)
from foldcheck.strategies.dialects.affine.expressions import (
    Expressions,
    counting,
    draw_basis,
    number,
)
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands import control
from foldcheck.strategies.operands.parts import block_of, made_by, split
from foldcheck.strategies.operands.values import as_entries

_ADDI = 1


class Access(Generator):
    of_vectors: ClassVar[bool] = False

    def draw_place(self, builder: Builder) -> tuple[Value, list[Value], dict[str, Attribute], Type]:
        """A memref, the operands and the map that index it, and the type that is moved."""
        draw = builder.draw
        memref = builder.existing(_is_plain_memref) if draw.chance(0.8) else None
        if memref is None:
            shape = [draw.pick((64, 64, 16, None)) for _ in range(draw.integer(1, 2))]
            memref = builder.argument(memref_type(shape, AnyInteger.draw(builder)))
        assert isinstance(memref.type, MemRefType)
        drawn, type = Expressions(builder, semi_affine=0.1), memref.type.element
        moved = vector_type([2], type) if self.of_vectors else type
        map = drawn.map(memref.type.rank)
        if any(value.owner for value in drawn.operands) or draw.chance(0.3):
            # Operands that the function computes would often be out of bounds on every input.
            map = replace(map, results=tuple(AffineBinary("mod", e, 15) for e in map.results))
        return memref, drawn.operands, {"map": map}, moved


def _is_plain_memref(value: Value) -> bool:
    type = value.type
    return (
        AnyMemRef.accepts(type)
        and AnyInteger.accepts(type.element)
        and getattr(type, "rank", 0) > 0
    )


class Load(Access, of="affine.load"):
    def generate(self, builder: Builder) -> Operation:
        memref, values, attributes, type = self.draw_place(builder)
        return self.emit(builder, [memref, values], [type], attributes)


class Store(Access, of="affine.store"):
    def generate(self, builder: Builder) -> Operation:
        memref, values, attributes, type = self.draw_place(builder)
        return self.emit(builder, [builder.value(type), memref, values], (), attributes)


class VectorLoad(Load, of="affine.vector_load"):
    of_vectors = True


class VectorStore(Store, of="affine.vector_store"):
    of_vectors = True


class Prefetch(Access, of="affine.prefetch"):
    def generate(self, builder: Builder) -> Operation:
        memref, values, attributes, _ = self.draw_place(builder)
        attributes |= dict.fromkeys(("isWrite", "isDataCache"), integer_attr(1, I1))
        attributes["localityHint"] = integer_attr(builder.draw.below(4), I32)
        return self.emit(builder, [memref, values], (), attributes)


class Apply(Generator, of="affine.apply"):
    weight = 20

    def generate(self, builder: Builder) -> Operation:
        drawn = Expressions(builder)
        expression = drawn.expression(builder.draw.pick((1, 2, 2, 2, 2, 3, 0)))
        map = AffineMap(drawn.dimensions, drawn.symbols, (expression,))
        return self.emit(builder, [drawn.operands], [INDEX], {"map": map})


class Extreme(Generator, of=indices.Extreme):
    def generate(self, builder: Builder) -> Operation:
        drawn = Expressions(builder)
        map = drawn.map(builder.draw.integer(1, 3))
        if builder.draw.chance(0.5):
            map = AffineMap(map.dimensions, map.symbols, (*map.results, number(builder)))
        return self.emit(builder, [drawn.operands], [INDEX], {"map": map})


class Delinearize(Generator, of="affine.delinearize_index"):
    def generate(self, builder: Builder) -> Operation:
        draw, linear = builder.draw, builder.value(INDEX)
        rank = draw.pick((2, 2, 3, 3, 1, 4))
        is_recent = builder.accepts(self.name, "static_basis")
        basis = draw_basis(builder, rank - (is_recent and rank > 1 and draw.chance(0.4)))
        static, dynamic = split(as_entries(builder, basis, is_recent))
        return self.emit(builder, [linear, dynamic], [INDEX] * rank, {"static_basis": static})


class Linearize(Generator, of="affine.linearize_index"):
    def generate(self, builder: Builder) -> Operation:
        draw = builder.draw
        indices: list[Value] = []
        part = builder.existing(lambda v: bool(made_by(v, Delinearize.name)))
        if part and part.owner and draw.chance(0.8):
            indices += part.owner.results[draw.pick((0, 0, 1)) :][: draw.pick((4, 4, 2))]
        for _ in range(draw.below(2) if indices else draw.integer(1, 3)):
            index = builder.constant(INDEX, 0) if draw.chance(0.15) else builder.value(INDEX)
            indices.insert(draw.pick((0, len(indices))), index)
        basis = draw_basis(builder, len(indices) - draw.chance(0.4))
        static, dynamic = split(as_entries(builder, basis))
        return self.emit(builder, [indices, dynamic], [INDEX], {"static_basis": static})


class If(Generator, of="affine.if"):
    def generate(self, builder: Builder) -> Operation:
        draw, drawn = builder.draw, Expressions(builder, semi_affine=0.1)
        rows = tuple((e, draw.chance(0.25)) for e in drawn.map(draw.integer(1, 3)).results)
        outer = control.carried(builder)
        then = control.yielding(builder, Yield.name, outer)
        has_else = bool(outer) or draw.chance(0.4)
        otherwise = control.yielding(builder, Yield.name, outer) if has_else else []
        attributes = {"condition": AffineSet(drawn.dimensions, drawn.symbols, rows)}
        types = types_of(outer)
        return self.emit(builder, [drawn.operands], types, attributes, [then, otherwise])


def _draw_range(builder: Builder) -> tuple[AffineMap, list[Value], AffineMap, list[Value], int]:
    """The map and the operands of each bound, and a step."""
    control.require_room(builder)
    draw = builder.draw
    low, high, step = control.constant_range(builder, INDEX.width)
    # The least integer cannot be written in a map.
    low, high = (max(bound, 1 - (1 << 63)) for bound in (low, high))
    lower, upper = AffineMap(0, 0, (low,)), AffineMap(0, 0, (high,))
    kind = draw.below(4)
    if kind < 2:
        return lower, [], upper, [], step
    drawn = Expressions(builder, semi_affine=0.1)
    free = drawn.map(draw.integer(1, 2))
    if kind == 2:
        limited = replace(free, results=(*free.results, high)) if draw.chance(0.5) else free
        return lower, [], limited, drawn.operands, step
    beyond = AffineBinary("+", free.results[0], draw.pick((1, 2, 0, 3, -1)))
    return free, drawn.operands, replace(free, results=(beyond,)), drawn.operands, step


class For(Generator, of="affine.for"):
    def generate(self, builder: Builder) -> Operation:
        lower_map, lower, upper_map, upper, step = _draw_range(builder)
        initial = control.carried(builder)
        block = block_of([INDEX, *types_of(initial)])
        with counting(builder, block.arguments[:1]):
            body = control.loop_body(builder, Yield.name, block, initial)
        attributes = {
            "lowerBoundMap": lower_map,
            "upperBoundMap": upper_map,
            "step": index_attr(step),
        }
        types = types_of(initial)
        return self.emit(builder, [lower, upper, initial], types, attributes, [body])


class Parallel(Generator, of="affine.parallel"):
    def generate(self, builder: Builder) -> Operation:
        lower_map, lower, upper_map, upper, step = _draw_range(builder)
        block = block_of([INDEX])
        with counting(builder, block.arguments), builder.inside(block) as body:
            control.fill(builder)
            summed = [builder.value(control.FixedInteger) for _ in range(builder.draw.below(2))]
            if not summed:
                control.effect(builder)
            builder.emit(Yield.name, summed)
        attributes: dict[str, Attribute] = {
            "steps": integer_list([step]),
            "reductions": integer_list([_ADDI] * len(summed)),
        }
        for side, map in (("lower", lower_map), ("upper", upper_map)):
            sizes = dense_attr([len(map.results)], tensor_type([1], I32))
            attributes |= {f"{side}BoundsMap": map, f"{side}BoundsGroups": sizes}
        return self.emit(builder, [lower + upper], types_of(summed), attributes, [body])
