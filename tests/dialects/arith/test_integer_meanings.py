"""Integer meanings against tables written from the docs, the solver, and mlir-runner."""

import math
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from runner import disagreements
from support import one_op

from foldcheck import oracles
from foldcheck.ir import INDEX, UNIT, OpaqueAttr, integer_type
from foldcheck.oracles.prove.evaluation import column, evaluate
from foldcheck.oracles.prove.smtlib import encode
from foldcheck.oracles.prove.solver import NoModel, solve
from foldcheck.semantics import registry
from foldcheck.semantics.behaviour import behaviour_of
from foldcheck.semantics.execution import Execution
from foldcheck.semantics.run import Stance
from foldcheck.semantics.scenario import Options, Scenario
from foldcheck.strategies.enumeration import instances
from foldcheck.terms import all_of, any_of, forget
from foldcheck.terms.integers import edge_integers
from foldcheck.terms.term import UNKNOWN, ordered

OPS = registry.all_ops("arith") + registry.all_ops("index")
UB, POISON = "undefined", None


def programs_at(*widths):
    types = [*map(integer_type, widths), INDEX]
    return [
        one_op(instance.name, instance.inputs, instance.outputs, attributes)
        for cls in OPS
        for instance in instances(cls, types)
        for attributes in instance.attributes
    ]


def outcome(program, *arguments):
    ran = oracles.run(program, *arguments)
    return UB if ran.undefined else ran.results[0]


def s(bits):
    return bits - 8 if bits > 3 else bits


def quotient(rounding, read):
    def rule(a, b):
        if b == 0 or (read(a), read(b)) == (-4, -1):
            return UB
        return rounding(Fraction(read(a), read(b)))

    return rule


def remainder(read):
    def rule(a, b):
        whole = quotient(math.trunc, read)(a, b)
        return UB if whole == UB else read(a) - whole * read(b)

    return rule


def exact(value):
    return value.numerator if value.denominator == 1 else POISON


def fitting(value, low, high):
    return value if low <= value <= high else POISON


NSW, NUW = ({"overflowFlags": OpaqueAttr(f"#arith.overflow<{flag}>")} for flag in ("nsw", "nuw"))
EXACT = {"isExact": UNIT}
AT_THREE_BITS = [
    ("addi", NSW, lambda a, b: fitting(s(a) + s(b), -4, 3)),
    ("addi", NUW, lambda a, b: fitting(a + b, 0, 7)),
    ("subi", NSW, lambda a, b: fitting(s(a) - s(b), -4, 3)),
    ("subi", NUW, lambda a, b: fitting(a - b, 0, 7)),
    ("muli", NSW, lambda a, b: fitting(s(a) * s(b), -4, 3)),
    ("muli", NUW, lambda a, b: fitting(a * b, 0, 7)),
    ("shli", {}, lambda a, b: a << b if b < 3 else POISON),
    ("shli", NSW, lambda a, b: fitting(s(a) << b, -4, 3) if b < 3 else POISON),
    ("shli", NUW, lambda a, b: fitting(a << b, 0, 7) if b < 3 else POISON),
    ("shrui", {}, lambda a, b: a >> b if b < 3 else POISON),
    ("shrsi", {}, lambda a, b: s(a) >> b if b < 3 else POISON),
    ("shrui", EXACT, lambda a, b: exact(Fraction(a, 2**b)) if b < 3 else POISON),
    ("shrsi", EXACT, lambda a, b: exact(Fraction(s(a), 2**b)) if b < 3 else POISON),
    ("divui", {}, quotient(math.floor, int)),
    ("divsi", {}, quotient(math.trunc, s)),
    ("divui", EXACT, quotient(exact, int)),
    ("divsi", EXACT, quotient(exact, s)),
    ("ceildivui", {}, quotient(math.ceil, int)),
    ("ceildivsi", {}, quotient(math.ceil, s)),
    ("floordivsi", {}, quotient(math.floor, s)),
    ("remui", {}, remainder(int)),
    ("remsi", {}, remainder(s)),
]


@pytest.mark.parametrize(("name", "attributes", "rule"), AT_THREE_BITS)
def test_poison_and_undefined_behaviour_follow_the_docs(name, attributes, rule):
    program = one_op(f"arith.{name}", ["i3", "i3"], ["i3"], attributes)
    for a, b in product(range(8), repeat=2):
        expected = rule(a, b)
        assert outcome(program, a, b) == (expected % 8 if isinstance(expected, int) else expected)


def test_truncation_flags():
    for a in range(8):
        nsw, nuw = (outcome(one_op("arith.trunci", ["i3"], ["i2"], f), a) for f in (NSW, NUW))
        assert (nsw, nuw) == (a % 4 if -2 <= s(a) <= 1 else POISON, fitting(a, 0, 3))


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("muli", (0, POISON), POISON),
        ("andi", (POISON, 0), POISON),
        ("divui", (1, POISON), UB),
        ("divui", (POISON, 1), POISON),
        ("divsi", (POISON, -1), UB),
        ("divsi", (POISON, 2), POISON),
    ],
)
def test_poison_operands(name, arguments, expected):
    assert outcome(one_op(f"arith.{name}", ["i8", "i8"], ["i8"]), *arguments) == expected


def test_select_ignores_poison_that_it_does_not_pick():
    select = one_op("arith.select", ["i1", "i8", "i8"], ["i8"])
    assert [outcome(select, c, 5, POISON) for c in (1, 0, POISON)] == [5, POISON, POISON]


def test_lanes_are_apart_but_for_undefined_behaviour():
    types = ["vector<2xi8>"]
    assert outcome(one_op("arith.shli", types * 2, types), [1, 1], [8, 2]) == [POISON, 4]
    assert outcome(one_op("arith.divui", types * 2, types), [1, 1], [1, 0]) == UB


def rows_for(unknowns, random):
    """Every assignment where there are few, else edge values."""
    pools = [range(2**u.width) if u.width <= 2 else edge_integers(u.width)[:6] for u in unknowns]
    rows = list(product(*pools))
    return rows if max(u.width for u in unknowns) <= 2 else random.sample(rows, min(len(rows), 6))


def test_interpreter_and_solver_agree_on_every_op():
    random, names = Random(0), set()
    for program in programs_at(1, 2, 128):
        forget()
        ran = behaviour_of(Execution(program, Scenario(Options(), None), Stance()))
        outputs = [ran.undefined, *(t for x in ran.results for t in x.parts()[0])]
        order = ordered(outputs)
        unknowns = [term for term in order if term.op is UNKNOWN]
        rows = rows_for(unknowns, random)
        columns = dict(zip(unknowns, zip(*rows, strict=True), strict=True))
        values = evaluate(order, lambda term, columns=columns: column(columns[term], term.width))
        cases = [
            (
                all_of([u.eq(value) for u, value in zip(unknowns, row, strict=True)]),
                any_of([t.ne(int(values[t][n % len(values[t])])) for t in outputs]),
            )
            for n, row in enumerate(rows)
        ]
        disputes = [given & differs for given, differs in cases]
        # One row at a time, the solver propagates wide values and need not search for them.
        for dispute in [any_of(disputes)] if len(rows) > 6 else disputes:
            assert solve(encode(ordered([dispute])), 10**8) is NoModel.IMPOSSIBLE, program
        names.add(program.entry.operations[0].name)
    assert len(names) >= 53


def is_lowered_well(program):
    """MLIR 22 cannot lower two results on `index`, and expands `floordivsi` wrongly past i64."""
    op, type = program.entry.operations[0], program.type.inputs[0]
    if registry.lookup(op.name).is_upcoming or "nonNeg" in op.attributes:
        return False
    if op.name == "arith.floordivsi":
        return type.width <= 64
    return len(op.results) == 1 or type is not INDEX


def test_interpreter_agrees_with_mlir_runner(tool, opt22):
    tool("mlir-runner-22")
    random = Random(1)
    calls = [
        (program, [random.choice(edge_integers(type.width)) for type in program.type.inputs])
        for program in programs_at(1, 7, 64, 128)
        if is_lowered_well(program)
        for _ in range(5)
    ]
    differing, compared = disagreements(calls)
    assert differing == []
    assert compared > 1000
