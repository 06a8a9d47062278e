"""Decides which generated programs mlir-runner-22 can run, and puts them in a form that it can."""

import math
import re
import tempfile
from itertools import product

from runner import run_tool

from foldcheck.engines.native.driver import is_mask
from foldcheck.ir import (
    I8,
    I32,
    INDEX,
    IntArrayAttr,
    MemRefType,
    Operation,
    Program,
    ShapedType,
    Value,
    index_attr,
    make_function,
)

NATIVE = {"i1", "i8", "i16", "i32", "i64", "index", "f32", "f64", "complex<f32>"}
NO_SIZES = {"operandSegmentSizes": IntArrayAttr((0, 0), I32)}


def can_run(program):
    def is_plain(type):
        if not isinstance(type, ShapedType):
            return type.text in NATIVE
        sized = type.is_static or (type.keyword == "tensor" and type in program.type.inputs)
        sized &= 0 < math.prod(2 if n is None else n for n in type.shape) <= 64
        return sized and not type.extras and type.element.text in NATIVE

    text, results = str(program), program.type.results
    return (
        is_in_order(program)
        and all(map(has_distinct_cases, program.function.walk()))
        and not any(map(is_mutable_in_llvm, program.symbols.values()))
        and all(map(is_plain, program.type.inputs + results))
        and all(
            getattr(type, "is_static", True) and not isinstance(type, MemRefType)
            for type in results
        )
        and text.count('"func.return"')
        == 1 + sum(x.dialect != "llvm" for x in program.symbols.values())
        and not re.search(
            r'"(cf\.assert|vector\.print|vector\.vscale|math\.[if]powi|test\.|builtin\.)|<(\d+x)*\[\d',
            text,
        )
    )


def is_mutable_in_llvm(symbol):
    """To foldcheck it may hold anything at the start, and to the runner only its first value."""
    return symbol.name == "llvm.mlir.global" and "constant" not in symbol.attributes


def has_loop(program):
    names = ("scf.for", "scf.while", "scf.parallel", "affine.for", "affine.parallel", "cf.")
    return any(op.name.startswith(names) for op in program.function.walk())


def has_distinct_cases(op):
    """MLIR accepts a switch that lists a value twice, and LLVM does not."""
    values = op.attributes.get("case_values")
    return values is None or len(set(values.elements)) == len(op.successors) - 1


def is_in_order(program):
    """A use before its definition can hang the lowering."""
    defined = {value for block in program.function.blocks() for value in block.arguments}
    for op in program.function.walk():
        if not defined.issuperset(op.operands):
            return False
        defined.update(op.results)
    return True


def lowerable(programs, lowering):
    """Those that the engine accepts and lowers to LLVM whole."""
    command = ["mlir-opt-22", "--split-input-file", "--mlir-print-op-generic", *lowering]
    command += ["--mlir-disable-threading", "--mlir-pass-pipeline-crash-reproducer=crash.mlir"]
    with tempfile.TemporaryDirectory() as folder:
        text = "// -----\n".join(map(str, programs))
        done = run_tool(command, text, 5 + len(programs) // 100, cwd=folder)
    chunks = done.stdout.split("// -----")
    if done.returncode < 0:
        # The program after the last whole chunk has crashed or hung.
        chunks[-1] = ""
    whole = {
        program
        for program, chunk in zip(programs, chunks, strict=False)
        if chunk.strip() and not re.search(r'"(?!llvm\.|builtin\.module)[\w.]+"\(', chunk)
    }
    rest = programs[len(chunks) :]
    return whole | lowerable(rest, lowering) if rest else whole


def on_scalars(program):
    """Each memref argument becomes a new buffer, filled and returned lane by lane."""
    program = program.clone()
    entry, arguments, start, end = program.entry, [], [], []
    for value in entry.arguments:
        if is_mask(value.type):
            arguments.append(Value(value.type.with_element(I8)))
            start.append(Operation("arith.trunci", arguments[-1:]))
            start[-1].results, value.owner = [value], start[-1]
            continue
        if not isinstance(value.type, MemRefType):
            arguments.append(value)
            continue
        start.append(Operation("memref.alloc", attributes=NO_SIZES))
        start[-1].results, value.owner = [value], start[-1]
        for at in product(*map(range, value.type.shape)):
            indices = [
                Operation("arith.constant", (), [INDEX], {"value": index_attr(n)}) for n in at
            ]
            place = [value, *(index.result for index in indices)]
            arguments.append(Value(value.type.element))
            start += [*indices, Operation("memref.store", [arguments[-1], *place])]
            end.append(Operation("memref.load", place, [value.type.element]))
    blocks = program.function.regions[0]
    last = next((b for b in blocks if b.operations[-1].name == "func.return"), entry)
    returned = last.operations[-1].operands
    end += [
        Operation("arith.extui", [v], [v.type.with_element(I8)])
        for v in returned
        if is_mask(v.type)
    ]
    last.operations[-1:-1] = end
    returned[:] = [v for v in returned if not is_mask(v.type)] + [op.result for op in end]
    entry.arguments, entry.operations = arguments, start + entry.operations
    return Program(make_function("f", blocks, last.operations[-1].operands), program.symbols)
