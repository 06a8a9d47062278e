"""Generated vector programs give the same results in the interpreter as under mlir-runner."""

import random
import re

from dialects.vector.programs import generated, op_names
from runner import disagreements

from foldcheck import oracles
from foldcheck.ir import (
    DYNAMIC,
    I1,
    I32,
    INDEX,
    AffineMap,
    AffineVariable,
    ArrayAttr,
    Block,
    FloatType,
    IntArrayAttr,
    MemRefType,
    Operation,
    Program,
    ShapedType,
    SparseAttr,
    SymbolAttr,
    TensorType,
    Value,
    VectorType,
    index_attr,
    integer_attr,
    integers_of,
    make_function,
    vector_type,
)
from foldcheck.protocol.forms import OpForm
from foldcheck.semantics import registry
from foldcheck.strategies.grammar import Grammar

LOWERING = [
    "--lower-vector-multi-reduction",
    "--lower-vector-mask",
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--convert-vector-to-scf=full-unroll",
    "--convert-vector-to-scf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
GONE = (
    "vector.splat",
    "vector.extractelement",
    "vector.insertelement",
    "vector.extract_map",
    "vector.insert_map",
)
ELEMENTS = ("i8", "i16", "i32", "i64", "f32", "f64")


def grammar():
    ops = [op for op in registry.all_ops("vector") if op.name not in GONE]
    return Grammar(
        ops,
        known_ops=lambda names: {n for n in names if n.startswith(("vector", "arith"))} - {*GONE},
        accepts_attribute=lambda op, attribute: isinstance(attribute, OpForm),
        accepts_type=lambda type: type.text in ELEMENTS,
    )


def can_run(program):
    ops = list(program.function.walk())
    types = [value.type for op in ops for value in op.operands + op.results]
    shaped = [type for type in types if isinstance(type, ShapedType)]
    return (
        all(type.is_static and not type.extras for type in shaped)
        and all(isinstance(type, VectorType) or type.element is not I1 for type in shaped)
        and not any(isinstance(op.attributes.get("value"), SparseAttr) for op in ops)
        and all(map(is_lowered_rightly, ops))
        # The x86 back end dies on a mask of one lane that is passed to a function.
        and not any(t.element is I1 and t.shape[-1:] in ((), (1,)) for t in shaped)
    )


def is_lowered_rightly(op):
    """False where MLIR 22 has no lowering, or one that is plainly wrong."""
    name, kind = op.name.removeprefix("vector."), str(op.attributes.get("kind"))
    numbers = {key: integers_of(value) or () for key, value in op.attributes.items()}
    vectors = [v.type for v in op.operands + op.results if isinstance(v.type, VectorType)]
    if name == "transfer_write" and op.results:
        # Bufferization does not copy a tensor that it takes to be overwritten whole.
        return vectors[0].rank == op.result.type.rank
    if name == "transfer_read":
        return op.attributes["permutation_map"].results[-1:] not in ((0,), ())
    if name == "mask":
        inner = op.regions[0][0].operations[0]
        # With every lane off, a maximum or minimum of floats is not their identity.
        if "imumf" in str(inner.attributes.get("kind")):
            return False
        is_on_tensor = any(isinstance(value.type, TensorType) for value in op.results)
        return inner.name not in ("vector.gather", "vector.contract") and not is_on_tensor
    if re.search("load|store|gather|scatter", name):
        return vectors[0].rank == 1
    if name in ("extract", "insert"):
        return DYNAMIC not in numbers["static_position"][
            : len(numbers["static_position"]) - 1
        ] and (DYNAMIC not in numbers["static_position"] or len(vectors) == 1 + (name == "insert"))
    if name == "arith.constant":
        return op.result.type is not INDEX or op.attributes["value"].value < 2**31
    return (
        name not in ("scan", "vscale")
        and (
            name == "step" or name.startswith("arith") or INDEX not in [t.element for t in vectors]
        )
        and (name != "contract" or ("add" in kind and len({t.element for t in vectors}) == 1))
        and numbers.get("reduction_dims") != ()
        and -1 not in numbers.get("mask", ())
    )


def behind_calls(ops, symbols):
    """Each result passes through a call, so that the lowering's own folders see no producer."""
    for op in ops:
        yield op
        for place, old in enumerate(op.results):
            if not isinstance(old.type, MemRefType | TensorType):
                name = re.sub(r"\W", "_", f"same_{old.type}")
                value = Value(old.type)
                body = Block([value], [Operation("func.return", [value])])
                symbols[name] = make_function(name, [body], [value])
                op.results[place] = Value(old.type, op)
                call = Operation("func.call", [op.results[place]], (), {"callee": SymbolAttr(name)})
                call.results, old.owner = [old], call
                yield call


def whole(rank, *segments):
    """The attributes of a transfer of all of a memref."""
    return {
        "permutation_map": AffineMap(rank, 0, tuple(AffineVariable("d", n) for n in range(rank))),
        "in_bounds": ArrayAttr((integer_attr(1, I1),) * rank),
        "operandSegmentSizes": IntArrayAttr((*segments, 0), I32),
    }


def with_own_memory(program):
    """Each memref is allocated inside, filled from a vector, and read back as one more result."""
    entry = program.clone().entry
    *body, last = entry.operations
    zero = Operation("arith.constant", (), [INDEX], {"value": index_attr(0)})
    start, end, arguments = [zero], [], []
    for old in entry.arguments:
        if not isinstance(old.type, MemRefType):
            arguments.append(old)
            continue
        arguments.append(Value(vector_type(old.type.shape, old.type.element)))
        sizes = {"operandSegmentSizes": IntArrayAttr((0, 0), I32)}
        made = Operation("memref.alloc", (), [old.type], sizes)
        made.results = [old]
        old.owner, rank = made, old.type.rank
        place = [old, *[zero.result] * rank]
        padding = Operation("ub.poison", (), [old.type.element])
        write = Operation(
            "vector.transfer_write", [arguments[-1], *place], (), whole(rank, 1, 1, rank)
        )
        start += [made, padding, write]
        place.append(padding.result)
        end.append(
            Operation("vector.transfer_read", place, [arguments[-1].type], whole(rank, 1, rank, 1))
        )
    results = last.operands + [op.result for op in end]
    symbols = {}
    ops = [*start, *behind_calls(body, symbols), *end, Operation("func.return", results)]
    return Program(make_function("f", [Block(arguments, ops)], results), symbols)


def argument(type, chance, shape=None):
    shape = getattr(type, "shape", ()) if shape is None else shape
    if shape:
        return [argument(type, chance, shape[1:]) for _ in range(shape[0])]
    if isinstance(type.element, FloatType):
        # Sums and products of these are exact, and so the same in any order.
        return type.element.format.encode(chance.choice((1.0, 2.0, -1.0, 0.5, -4.0)))
    if type is INDEX:
        return chance.choice((0, 0, 0, 1, 1, 2))
    return chance.choice((chance.randrange(4), chance.getrandbits(64))) % 2**type.element.width


def defined_calls(seeds):
    chance = random.Random(0)
    for program in map(with_own_memory, filter(can_run, generated(grammar(), seeds))):
        for _ in range(8):
            arguments = [argument(type, chance) for type in program.type.inputs]
            if not oracles.run(program, *arguments).undefined:
                yield program, arguments
                break


def compared_where_lowered(calls):
    """As `disagreements`, less the rare programs that the lowering fails on."""
    try:
        return disagreements(calls, LOWERING)
    except AssertionError:
        if len(calls) == 1:
            return [], 0
    first, second = (compared_where_lowered(calls[start::2]) for start in (0, 1))
    return first[0] + second[0], first[1] + second[1]


def test_generated_programs_agree_with_the_runner(tool, opt22):
    tool("mlir-runner-22")
    calls = list(defined_calls(range(700)))
    differing, compared = compared_where_lowered(calls)
    assert not differing
    assert compared > 0.97 * len(calls) > 150
    assert len(op_names(program for program, _ in calls)) > 30
