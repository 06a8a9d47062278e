"""Loop nests that read and write a few buffers, and so depend on each other."""

from collections.abc import Sequence
from functools import reduce

from foldcheck.dialects import Discard, Draw
from foldcheck.ir import (
    I32,
    INDEX,
    AffineBinary,
    AffineExpr,
    AffineMap,
    AffineVariable,
    IntArrayAttr,
    Operation,
    Program,
    SymbolAttr,
    Value,
    integer_attr,
    integer_type,
    make_function,
    memref_type,
    vector_type,
)
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.operands.parts import add, binary, block_of, grow_one_of
from foldcheck.strategies.scenes.loops import draw_range, nest

_COMBINING = ("addi", "addi", "addi", "xori", "muli", "subi", "maxsi")
_SPECULATED = ("divsi", "divui", "remsi", "remui", "shli", "muli")
_ON_BUFFERS = ("memref.subview", "memref.cast", "memref.copy", "memref.store", "memref.load")
_Subscript = tuple[int, int, int]
"""The number of a counter, a factor and an offset."""


def nests(kind: str, grammar: Grammar, draw: Draw) -> Program:
    return _Nests(kind, FunctionBuilder(grammar, draw)).program()


class _Nests:
    """Each nest mostly reads what the one before it wrote."""

    def __init__(self, kind: str, builder: FunctionBuilder) -> None:
        self.kind, self.builder, self.draw = kind, builder, builder.draw
        self.count, self.rank = self.draw.pick((2, 3, 4, 4)), self.draw.pick((1, 1, 2, 2))
        self.spare = self.draw.pick((0, 1, 2, self.count))
        self.element = integer_type(self.draw.pick((8, 8, 32)))
        self.type = memref_type([self.count + self.spare] * self.rank, self.element)
        self.scalar = builder.argument(self.element)
        self.buffers: list[Value] = []
        self.results: list[Value] = []

    def program(self) -> Program:
        builder, draw, length = self.builder, self.draw, self.draw.pick((1, 1, 2, 2, 2, 3))
        targets = [
            self._buffer(may_be_local=n + 1 < length or draw.chance(0.3)) for n in range(length)
        ]
        source = self._buffer(may_be_local=False)
        for target in targets:
            if target is not targets[0] and draw.chance(0.25):
                self._other_access(draw.pick([source, *self.buffers]), ())
            self._nest(source, target)
            source = target
        results = [*self.results, *([source] if source.owner else [])]
        ops = [
            *builder.entry.operations,
            *(op for x in builder.entry.operations for op in x.walk()),
        ]
        return builder.returning(
            results, {*results, *(value for op in ops for value in op.operands)}
        )

    def _buffer(self, *, may_be_local: bool) -> Value:
        builder, draw = self.builder, self.draw
        if self.buffers and draw.chance(0.3):
            return draw.pick(
                [x for x in self.buffers if may_be_local or not x.owner] or self.buffers
            )
        if may_be_local and draw.chance(0.6):
            segments = {SEGMENTS: IntArrayAttr((0, 0), I32)}
            self.buffers.append(builder.emit("memref.alloc", (), [self.type], segments).result)
        else:
            self.buffers.append(builder.argument(self.type))
        return self.buffers[-1]

    def _nest(self, source: Value, target: Value) -> None:
        builder, draw, is_parallel = self.builder, self.draw, self.kind == "scf.parallel"
        # A loop that no subscript of the store uses is a reduction.
        depth = self.rank + (not is_parallel and draw.chance(0.25))
        ranges = [draw_range(builder, self.count) for _ in range(depth)]
        initial = [self.scalar] if not is_parallel and draw.chance(0.2) else []
        place = self._subscripts(depth, wild=0 if is_parallel else 0.25)

        def body(counters: Sequence[Value], carried: Sequence[Value]) -> Sequence[Value]:
            values = [*carried]
            for _ in range(draw.pick((0, 1, 1, 1, 2))):
                is_update = draw.chance(0.3)
                at = place if is_update and is_parallel else self._subscripts(depth, wild=0.35)
                values.append(self._load(target if is_update else source, counters, at))
            if not values or draw.chance(0.4):
                values.append(self._operand(counters))
            value = reduce(lambda a, b: binary(builder, draw.pick(_COMBINING), a, b), values)
            if not carried or draw.chance(0.5):
                self._access("store", [value, target], counters, place)
            if not is_parallel and draw.chance(0.12):
                self._other_access(draw.pick((source, target)), counters)
            return [value] * len(carried)

        self.results += nest(builder, self.kind, ranges, initial, body)

    def _subscripts(self, depth: int, wild: float) -> list[_Subscript]:
        draw = self.draw
        axes = (
            draw.permutation(depth)[: self.rank]
            if depth > self.rank or draw.chance(0.15)
            else range(depth)
        )
        rows = []
        for axis in axes:
            factor = (
                draw.pick((1, 1, 1, 0, 1 + (self.spare >= self.count))) if draw.chance(wild) else 1
            )
            room = self.spare if factor == 1 else self.count - 1 if factor == 0 else 1
            rows.append((axis, factor, draw.integer(0, min(room, 2)) if draw.chance(0.7) else 0))
        return rows

    def _operand(self, counters: Sequence[Value]) -> Value:
        """A counter, or a value that is the same in each iteration and may be undefined."""
        builder, kind = self.builder, self.draw.below(4)
        if kind == 0:
            return add(builder, "arith.index_cast", [self.draw.pick(counters)], self.element).result
        if kind == 1:
            return binary(
                builder, self.draw.pick(_SPECULATED), self.scalar, builder.argument(self.element)
            )
        return self.scalar

    def _load(self, buffer: Value, counters: Sequence[Value], at: Sequence[_Subscript]) -> Value:
        if self.draw.chance(0.88):
            return self._access("load", [buffer], counters, at).result
        start = [self.builder.constant(INDEX, 0)] * self.rank
        row = add(self.builder, "vector.load", [buffer, *start], vector_type([2], self.element))
        position = {"static_position": IntArrayAttr((self.draw.below(2),))}
        return self.builder.emit("vector.extract", row.results, [self.element], position).result

    def _access(
        self, verb: str, operands: list[Value], counters: Sequence[Value], at: Sequence[_Subscript]
    ) -> Operation:
        builder, types = self.builder, [self.element] * (verb == "load")
        if self.kind == "affine.for" and self.draw.chance(0.92):
            map = AffineMap(len(counters), 0, tuple(_expression(*row) for row in at))
            return builder.emit(f"affine.{verb}", [*operands, *counters], types, {"map": map})
        indices = []
        for axis, factor, offset in at:
            index = counters[axis] if factor else builder.constant(INDEX, offset)
            for name, number in (("muli", factor > 1 and factor), ("addi", factor and offset)):
                index = (
                    binary(builder, name, index, builder.constant(INDEX, number))
                    if number
                    else index
                )
            indices.append(index)
        return builder.emit(f"memref.{verb}", [*operands, *indices], types)

    def _other_access(self, buffer: Value, counters: Sequence[Value]) -> None:
        """One that has no subscripts to analyse: through a view, a callee or another op."""
        builder, draw = self.builder, self.draw
        if draw.chance(0.4):
            type = memref_type([None] * self.rank, self.element)
            buffer = add(builder, "memref.cast", [buffer], type).result
        start, kind = [builder.constant(INDEX, draw.below(2))] * self.rank, draw.below(3)
        if kind == 0:
            builder.emit("memref.store", [builder.argument(self.element), buffer, *start])
        elif kind == 1:
            builder.unused = [buffer]
            grow_one_of(builder, _ON_BUFFERS)
        else:
            builder.emit("func.call", [buffer, *start], (), {"callee": self._incrementing(buffer)})

    def _incrementing(self, buffer: Value) -> SymbolAttr:
        if not self.builder.knows("func.call"):
            raise Discard
        block = block_of([buffer.type, *[INDEX] * self.rank])
        old = Operation("memref.load", block.arguments, [self.element])
        one = Operation(
            "arith.constant", (), [self.element], {"value": integer_attr(1, self.element)}
        )
        new = Operation("arith.addi", [old.result, one.result], [self.element])
        store = Operation("memref.store", [new.result, *block.arguments])
        block.operations = [old, one, new, store, Operation("func.return")]
        name = "increment" if buffer.type is self.type else "increment_any"
        self.builder.declare(make_function(name, [block], ()))
        return SymbolAttr(name)


def _expression(axis: int, factor: int, offset: int) -> AffineExpr:
    if not factor:
        return offset
    scaled: AffineExpr = AffineVariable("d", axis)
    scaled = AffineBinary("*", scaled, factor) if factor > 1 else scaled
    return AffineBinary("+", scaled, offset) if offset else scaled
