"""Tensors that loops update a slice at a time, and chains of `linalg` ops."""

from collections.abc import Sequence

from foldcheck.dialects import Draw
from foldcheck.ir import I8, I32, ArrayAttr, IntArrayAttr, Operation, Program, Value, tensor_type
from foldcheck.semantics import registry
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.operands.parts import Entry, binary, split
from foldcheck.strategies.scenes.loops import Range, draw_range, nest
from foldcheck.strategies.styles import LinkedBuilder

_WHOLE, _SLICE = tensor_type([4], I8), tensor_type([2], I8)
_MAX_DEPTH = 2


def carried(grammar: Grammar, draw: Draw) -> Program:
    builder = FunctionBuilder(grammar, draw)
    _loop(builder, [builder.argument(_WHOLE) for _ in range(draw.pick((1, 1, 2)))], 1)
    return builder.finish()


def _loop(builder: FunctionBuilder, initial: Sequence[Value], depth: int) -> Sequence[Value]:
    draw = builder.draw

    def body(counters: Sequence[Value], tensors: Sequence[Value]) -> Sequence[Value]:
        latest, seen = [*tensors], [*tensors]
        for _ in range(draw.integer(depth == 1, 4 - depth)):
            n = draw.below(len(latest))
            source = draw.pick(seen) if draw.chance(0.4) else latest[n]
            if depth < _MAX_DEPTH and draw.chance(0.4):
                (latest[n],) = _loop(builder, [source], depth + 1)
            else:
                offsets: list[Entry] = [0, 0, 2, 1, *counters]
                latest[n] = _updated(builder, source, draw.pick(offsets))
            seen.append(latest[n])
        return latest

    own = draw_range(builder, 3) if draw.chance(0.3) else Range(0, 2, 1)
    return nest(builder, "scf.for", [own], initial, body)


def _updated(builder: FunctionBuilder, tensor: Value, offset: Entry) -> Value:
    def sliced(name: str, tensors: list[Value], at: Entry) -> Value:
        static, dynamic = split([at])
        attributes = {
            SEGMENTS: IntArrayAttr((*[1] * len(tensors), len(dynamic), 0, 0), I32),
            "static_offsets": static,
            "static_sizes": IntArrayAttr((2,)),
            "static_strides": IntArrayAttr((1,)),
        }
        type = _WHOLE if tensors[1:] else _SLICE
        return builder.emit(f"tensor.{name}_slice", [*tensors, *dynamic], [type], attributes).result

    draw, old = builder.draw, sliced("extract", [tensor], offset)
    new = binary(builder, "addi", old, draw.pick((old, builder.constant(_SLICE, 1))))
    return sliced("insert", [new, tensor], offset if draw.chance(0.8) else draw.below(3))


def structured(grammar: Grammar, draw: Draw) -> Program:
    """Most passes of `linalg` want `generic`, so a named op is often written as one."""
    builder = LinkedBuilder(grammar, draw)
    ops = [op for op in registry.all_ops("linalg") if can_generate(op) and grammar.knows(op.name)]
    builder.grow(draw.pick((1, 1, 2, 2, 3)), ops)
    for op in builder.entry.operations:
        if op.dialect == "linalg" and op.regions and draw.chance(0.7):
            _generalize(op)
    return builder.finish()


def _generalize(op: Operation) -> None:
    from foldcheck.dialects.linalg.generics import PARALLEL, REDUCTION
    from foldcheck.dialects.linalg.structured import Structured

    cls = registry.lookup(op.name)
    if not (cls and issubclass(cls, Structured)):
        return
    maps = cls(op).maps()
    reduced, outputs = cls(op).reductions(maps), max(1, len(op.results))
    if len(op.regions[0][0].arguments) == len(op.operands) and op.name != "linalg.generic":
        kinds = [REDUCTION if n in reduced else PARALLEL for n in range(maps[0].dimensions)]
        op.name, op.attributes = "linalg.generic", {
            "indexing_maps": ArrayAttr(tuple(maps)),
            "iterator_types": ArrayAttr(tuple(kinds)),
            SEGMENTS: IntArrayAttr((len(op.operands) - outputs, outputs), I32),
        }  # fmt: skip
