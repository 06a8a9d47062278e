"""Generators for the `bufferization` dialect."""

from foldcheck.dialects import Builder
from foldcheck.dialects.bufferization.ops import Buffers
from foldcheck.dialects.tensor.signatures import Tensors, type_of
from foldcheck.ir import I1, UNIT, Operation, memref_type, parse_type, tensor_type
from foldcheck.semantics.memory.layouts import Layout
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.shaped import Drawing


class AllocTensor(Generator, of="bufferization.alloc_tensor"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        if builder.draw.chance(0.4):
            copy = drawing.source(Tensors)
            return drawing.planned(
                self.emit(builder, [[], copy, None], [copy.type]), drawing.shape(copy)
            )
        type, shape = drawing.new_type("tensor")
        op = self.emit(builder, [drawing.sizes_of(type.shape, shape), None, None], [type])
        return drawing.planned(op, shape)


class ToTensor(Generator, of="bufferization.to_tensor"):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        buffer = drawing.source(Buffers, "bufferization.to_buffer", "memref.cast")
        type = tensor_type(type_of(buffer).shape, buffer.type.element)
        return drawing.planned(self.emit(builder, [buffer], [type]), drawing.shape(buffer))


class ToBuffer(Generator, of="bufferization.to_buffer"):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        tensor = drawing.source(Tensors, "bufferization.to_tensor", "tensor.cast")
        shape = type_of(tensor).shape
        layout = [str(Layout((None,) * len(shape), None))] * builder.draw.chance(0.4)
        type = parse_type(memref_type(shape, tensor.type.element, *layout).text)
        op = drawing.planned(self.emit(builder, [tensor], [type]), drawing.shape(tensor))
        drawing.read_back(op.result)
        return op


class Clone(Generator, of="bufferization.clone"):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = drawing.source(Buffers, "memref.alloc")
        type = memref_type(type_of(source).shape, source.type.element)
        op = drawing.planned(self.emit(builder, [source], [type]), drawing.shape(source))
        drawing.read_back(op.result)
        if builder.draw.chance(0.6):
            builder.emit("memref.dealloc", [builder.draw.pick([op.result, source])])
        return op


class MaterializeInDestination(Generator, of="bufferization.materialize_in_destination"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = drawing.source(Tensors)
        shape = drawing.shape(source)
        if builder.draw.chance(0.5):
            dest = drawing.like(source, shape)
            op = builder.emit(self.name, [source, dest], [dest.type])
            return drawing.planned(op, shape)
        buffer = drawing.blank(memref_type(type_of(source).shape, source.type.element), shape)
        op = builder.emit(self.name, [source, buffer], [], {"writable": UNIT})
        drawing.read_back(buffer)
        return op


class Dealloc(Generator, of="bufferization.dealloc"):
    def generate(self, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        pool = [drawing.blank(*drawing.new_type("memref")) for _ in range(draw.integer(1, 2))]
        pool += [drawing.source(Buffers)] * draw.chance(0.5)
        memrefs, retained = ([draw.pick(pool) for _ in range(draw.below(3))] for _ in range(2))
        conditions = [builder.value(I1) for _ in memrefs]
        return self.emit(builder, [memrefs, conditions, retained], [I1] * len(retained))
