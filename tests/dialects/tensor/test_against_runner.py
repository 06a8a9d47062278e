"""Generated programs give the same results in the interpreter as under mlir-runner."""

import contextlib
import itertools
from random import Random

import pytest
from runner import LOWERING, disagreements

from foldcheck.dialects import Discard
from foldcheck.dialects.memref.views import ReinterpretCast
from foldcheck.ir import (
    I8,
    INDEX,
    FloatType,
    MemRefType,
    Operation,
    Program,
    ShapedType,
    UnrankedType,
    index_attr,
    make_function,
    memref_type,
)
from foldcheck.semantics import registry
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.dialects.tensor.shared import Cut
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.operands.shaped import Drawing, view_type

PROGRAMS = 80
ELEMENTS = ("i8", "i16", "i32", "i64", "index", "f32", "f64")
# MLIR cannot lower these, or the runner has no second memory space.
NOT_LOWERED = {"ub.poison", "tensor.gather", "tensor.bitcast", "memref.memory_space_cast"}
_VIEWS = LOWERING.index("--expand-strided-metadata")
FLAGS = [*LOWERING[:_VIEWS], "--memref-expand", "--expand-realloc", *LOWERING[_VIEWS:]]
RELAYOUTS = {"linalg.pack", "linalg.unpack"}
LOWER_RELAYOUTS = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %packs = transform.structured.match ops{["linalg.pack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.pack">
    transform.foreach %packs : !transform.op<"linalg.pack"> {
    ^bb0(%op: !transform.op<"linalg.pack">):
      %r:3 = transform.structured.lower_pack %op {lowerPadLikeWithInsertSlice = false}
        : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">,
          !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    }
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.unpack">
    transform.foreach %unpacks : !transform.op<"linalg.unpack"> {
    ^bb0(%op: !transform.op<"linalg.unpack">):
      %r:4 = transform.structured.lower_unpack %op {lowerUnpadLikeWithExtractSlice = false}
        : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">,
          !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">,
          !transform.op<"tensor.extract_slice">)
    }
    transform.yield
  }
}
"""


def lane(random, type):
    if isinstance(type, FloatType):
        return type.format.encode(random.randint(-9, 9) / 2)
    return random.randint(-9, 9) % 2**type.width


def lanes(random, shape, type):
    return (
        [lanes(random, shape[1:], type) for _ in range(shape[0])] if shape else lane(random, type)
    )


def backed(builder, drawing, random, argument):
    """A view like the argument, of a new buffer that is full of numbers."""
    shape, layout = drawing.shape(argument), drawing.layout(argument)
    size = layout.offset + 1 + sum((n - 1) * s for n, s in zip(shape, layout.strides, strict=True))
    element = argument.type.element
    buffer = drawing.blank(memref_type([size], element), (size,))
    for place in range(size):
        number = builder.constant(element, lane(random, element))
        builder.emit("memref.store", [number, buffer, builder.constant(INDEX, place)])
    cut = Cut([layout.offset], shape, layout.strides, ())
    type = view_type(argument.type, shape, layout)
    view = ReinterpretCast.emit(builder, [buffer, *cut.operands], [type], cut.attributes).result
    return builder.emit("memref.cast", [view], [argument.type]).result


def scalars(builder, drawing, value):
    """The extents and the lanes of a value."""
    if not isinstance(value.type, ShapedType):
        return [] if isinstance(value.type, UnrankedType) else [value]
    shape = drawing.shape(value)
    read = "memref.load" if isinstance(value.type, MemRefType) else "tensor.extract"
    found = [drawing.dim(value, axis) for axis in range(len(shape))]
    for at in itertools.product(*map(range, shape)):
        indices = [builder.constant(INDEX, n) for n in at]
        found.append(builder.emit(read, [value, *indices], [value.type.element]).result)
    return found


def planned_call(grammar, seed):
    """A program that returns all that it makes and writes as scalars, and its planned arguments."""
    builder, random = FunctionBuilder(grammar, SeededDraw(seed)), Random(seed)
    builder.grow(2)
    drawing, block = Drawing(builder), builder.entry
    shell = Operation("", regions=[builder.region])
    used = {value for op in shell.walk() for value in op.operands}
    buffers = [x for x in block.arguments if x in used and isinstance(x.type, MemRefType)]
    shown = [value for value in builder.visible if value not in used] + buffers
    results = [scalar for value in shown for scalar in scalars(builder, drawing, value)]
    body, block.operations = block.operations, []
    drawing.dynamism = 0
    views = {argument: backed(builder, drawing, random, argument) for argument in buffers}
    constants = list(builder.constants.values())
    block.operations = [*constants, *block.operations, *body, Operation("func.return", results)]
    for op in shell.walk():
        op.operands = [views.get(value, value) for value in op.operands]
    block.arguments = [value for value in block.arguments if value in used and value not in views]
    arguments = [
        drawing.plan.numbers[value] % 2**64
        if value in drawing.plan.numbers
        else lanes(
            random,
            drawing.shape(value) if value.type.element is not value.type else (),
            value.type.element,
        )
        for value in block.arguments
    ]
    shapes = [drawing.shape(x) for x in block.arguments if isinstance(x.type, ShapedType)]
    if not results or any(0 in shape for shape in shapes):
        raise Discard
    return Program(make_function("f", builder.region, results), builder.symbols), arguments


def steps_back(op):
    given = [value.owner.attributes.get("value") for value in op.operands if value.owner]
    return -1 in op.attributes["static_strides"].values or index_attr(-1) in given


def can_be_lowered(program):
    """MLIR 22 fails to lower some ops of these forms."""
    for op in program.function.walk():
        types = [value.type for value in op.results]
        if op.name in ("memref.alloc", "memref.alloca") and types[0].extras:
            return False
        if op.name.endswith(".expand_shape") and len(op.operands) > 2:
            return False
        if op.name == "memref.atomic_rmw" and isinstance(types[0], FloatType):
            return False
        # A load is lowered with `nuw`, which a negative stride breaks.
        if "static_strides" in op.attributes and steps_back(op):
            return False
        if op.name == "memref.alloca_scope" and INDEX in types:
            return False
    return True


def can_be_run(program):
    """A global that may be written holds anything at first, and bytes have only one type."""
    views = [op.result.type for op in program.function.walk() if op.name == "memref.view"]
    return all(type.element is I8 for type in views) and all(
        "constant" in symbol.attributes for symbol in program.symbols.values()
    )


def compared(calls, flags):
    """As `disagreements`, without the rare program on which the lowering itself fails."""
    try:
        return disagreements(calls, flags)
    except AssertionError:
        if len(calls) == 1:
            return [], 0
    (a, m), (b, n) = (compared(half, flags) for half in (calls[::2], calls[1::2]))
    return a + b, m + n


def calls_of(ops, left_out, count, keep=can_be_lowered):
    grammar = Grammar(
        [op for op in ops if op.name not in left_out],
        known_ops=lambda names: set(names) - left_out,
        accepts_type=lambda type: type.text in ELEMENTS,
    )
    calls = []
    seeds = itertools.count()
    while len(calls) < count:
        with contextlib.suppress(Discard):
            call = planned_call(grammar, next(seeds))
            calls += [call] if keep(call[0]) and can_be_run(call[0]) else []
    return calls


@pytest.mark.parametrize("dialect", ["tensor", "memref", "linalg"])
def test_generated_programs_agree(dialect, opt22, tool):
    tool("mlir-runner-22")
    calls = calls_of(registry.all_ops(dialect), NOT_LOWERED | RELAYOUTS, PROGRAMS)
    differing, count = compared(calls, FLAGS)
    assert differing == []
    assert count > 0.8 * PROGRAMS


def is_static(program):
    types = [value.type for op in program.function.walk() for value in op.operands + op.results]
    shaped = [type for type in types if isinstance(type, ShapedType)]
    return can_be_lowered(program) and all(type.is_static for type in shaped)


def test_pack_and_unpack_agree(opt22, tool, tmp_path):
    tool("mlir-runner-22")
    ops = [registry.lookup(name) for name in sorted(RELAYOUTS)]
    calls = calls_of(ops, NOT_LOWERED, 30, is_static)
    (script := tmp_path / "lower.mlir").write_text(LOWER_RELAYOUTS)
    first = [
        f"--transform-preload-library=transform-library-paths={script}",
        "--transform-interpreter",
    ]
    differing, count = compared(calls, first + FLAGS)
    assert differing == []
    assert count > 20
