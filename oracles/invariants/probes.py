"""The rules that show in the output of a whole pass, and so on an engine with no scripted hooks."""

from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.ir import (
    I1,
    I8,
    I32,
    I64,
    Block,
    IntegerType,
    Operation,
    Program,
    Type,
    Value,
    integer_attr,
    make_function,
)

_TO_LLVM = ("--convert-arith-to-llvm",)


class Probe(NamedTuple):
    """The output must be `expected`, in the notation of `summary`. With `None`, any output will do.

    With no `flags`, the engine runs its folds and no patterns. `releases` limits a probe to the
    releases of MLIR on which its flags exist and the rule is meant to hold.
    """

    rule: str
    program: Program
    expected: str | None
    flags: tuple[str, ...] | None = None
    releases: range | None = None


def summary(program: Program) -> str:
    """Such as `%0 = constant 0; %1 = addi(x, %0); return(%1)`: no dialects, types or flags."""
    names = dict.fromkeys(program.entry.arguments, "x")
    ops, parts = list(program.function.walk()), []
    names.update({v: f"%{n}" for n, v in enumerate(v for op in ops for v in op.results)})
    for op in ops:
        name = op.name.rpartition(".")[2]
        call = f"{name}({', '.join([names.get(value, '?') for value in op.operands])})"
        if name == "constant":
            call = f"constant {getattr(op.attributes.get('value'), 'bits', '?')}"
        results = ", ".join([names[value] for value in op.results])
        parts.append(f"{results} = {call}" if results else call)
    return "; ".join(parts)


class _Function:
    """A function of one argument, built an op at a time."""

    def __init__(self, type: IntegerType = I32) -> None:
        self.x = Value(type)
        self.block = Block([self.x])

    def add(self, name: str, *operands: Value | int, types: Sequence[Type] = (I32,)) -> list[Value]:
        values = [self.constant(v) if isinstance(v, int) else v for v in operands]
        self.block.operations.append(Operation(name, values, types))
        return self.block.operations[-1].results

    def constant(self, number: int) -> Value:
        (constant,) = self.add("arith.constant")
        self.block.operations[-1].attributes = {"value": integer_attr(number, I32)}
        return constant

    def returning(self, *values: Value) -> Program:
        self.add("func.return", *values, types=())
        return Program(make_function("f", [self.block], values))


def _one_op(name: str, *operands: int | None, types: Sequence[Type] = (I32,)) -> Program:
    """`None` stands for the argument."""
    f = _Function()
    return f.returning(*f.add(name, *[f.x if v is None else v for v in operands], types=types))


def _nested(name: str, types: Sequence[IntegerType]) -> Program:
    f = _Function(types[0])
    return f.returning(*f.add(name, *f.add(name, f.x, types=types[1:2]), types=types[2:]))


def _self_use() -> Program:
    f = _Function()
    zero = f.constant(0)
    total = Operation("arith.addi", (), [I32])
    total.operands = [total.result, zero]
    body = Block((), [f.block.operations.pop(), total, Operation("test.valid", total.results)])
    f.block.operations.append(Operation("test.graph_region", regions=[[body]]))
    return f.returning()


def probes() -> list[Probe]:
    halves, thrice = (I32, I32), (I32, I32, I32)
    involution = "op_involution_trait_succesful_operation_fold"
    zero_plus_x = _one_op("arith.addi", 0, None)
    times_zero = _one_op("arith.mului_extended", None, 0, types=halves)
    swapped = "%0 = constant 0; %1 = addi(x, %0); return(%1)"
    times_one = _one_op("arith.mulsi_extended", None, 1, types=halves)
    return [
        Probe(
            "order-constant-operands", _one_op("arith.andi", 12, 10), "%0 = constant 8; return(%0)"
        ),
        Probe(
            "materialize-attribute",
            _one_op("arith.subi", None, None),
            "%0 = constant 0; return(%0)",
        ),
        Probe(
            "driver-full-replaces-op",
            _one_op("arith.addui_extended", None, 0, types=(I32, I1)),
            "%0 = constant 0; return(x, %0)",
        ),
        Probe("legacy-vector-mapping", times_zero, "%0 = constant 0; return(%0, %0)"),
        Probe("driver-no-partial-yet", times_one, summary(times_one), releases=range(23)),
        Probe(
            "legacy-single-mapping",
            _nested("arith.extui", (I8, I32, I64)),
            "%0 = extui(x); return(%0)",
        ),
        Probe(
            "order-traits-after-no-replacement",
            _nested("test.op_involution_trait_failing_operation_fold", thrice),
            "return(x)",
        ),
        Probe(
            "order-replacement-skips-traits",
            _nested(f"test.{involution}", thrice),
            f"%0 = {involution}(x); return(%0)",
        ),
        Probe(
            "order-one-call-each", zero_plus_x, swapped, ("--test-constant-fold",), range(19, 20)
        ),
        Probe("order-one-call-each", zero_plus_x, swapped, ("--test-single-fold",), range(22, 23)),
        Probe(
            "tryfold-repeats-in-place",
            zero_plus_x,
            "%0 = constant 0; return(x)",
            _TO_LLVM,
            range(19, 23),
        ),
        Probe(
            "materialize-no-sharing",
            times_zero,
            "%0 = constant 0; %1 = constant 0; %2 = constant 0; return(%1, %2)",
            _TO_LLVM,
            range(23),
        ),
        Probe("region-self-use-is-legal", _self_use(), None, ()),
        Probe("region-self-fold-terminates", _self_use(), None, _TO_LLVM),
    ]
