import pytest

import foldcheck
from foldcheck import (
    AnyAttribute,
    AnyInteger,
    ConstantOp,
    Dialect,
    Discard,
    FoldcheckError,
    FunctionOp,
    Op,
    attribute,
    operand,
    result,
    same_type,
)
from foldcheck.engines import make_engine
from foldcheck.ir import I1, OpaqueAttr, integer_attr, read_program
from foldcheck.oracles import judge
from foldcheck.semantics.custom_dialects import in_own_function
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar


class Literal(ConstantOp, name="pins.tie"):
    out = result(AnyInteger)
    value = attribute(AnyAttribute, name="level")

    def number(self):
        return integer_attr(int(self.value.body), self.out.type)

    @classmethod
    def attributes(cls, number, type):
        return {"level": f"#pins.level<{number.bits}>"}


class Module(FunctionOp, name="pins.module"):
    terminator = "pins.output"

    @classmethod
    def attributes(cls, inputs, results):
        return {"ports": f"#pins.ports<{len(inputs)}, {len(results)}>"}


class Logic(Dialect, name="logic"):
    poison = False
    pure = True
    constant, function = Literal, Module


class Mux(Op):
    T = same_type(AnyInteger)
    condition, yes, no, out = operand(I1), operand(T), operand(T), result(T)

    def meaning(self, ctx, condition, yes, no):
        return condition.select(yes, no)


class LogicMux(Mux, name="logic.mux"):
    def fold(self, constants):
        if constants.yes and constants.no and constants.yes.bits == constants.no.bits:
            return constants.yes.bits
        return None


class PlainMux(Mux, name="plain.mux"):
    pass


class Probe(Mux, name="logic.probe"):
    pure = False


def function(*lines, returned="%r"):
    return read_program(
        '"func.func"() ({\n^bb0(%c: i1, %x: i1):\n'
        + "\n".join(lines)
        + f'\n"func.return"({returned}) : (i1) -> ()\n'
        '}) {function_type = (i1, i1) -> i1, sym_name = "f"} : () -> ()'
    )


ZERO = '%z = "pins.tie"() {level = #pins.level<0>} : () -> i1'
UNKNOWN = '%u = "other.op"() : () -> i1'


@pytest.mark.parametrize(("dialect", "verdict"), [("logic", "proved"), ("plain", "wrong")])
@pytest.mark.parametrize("value", ["%x", "%u"])
def test_no_poison_reaches_a_dialect_that_has_none(dialect, verdict, value):
    mux = function(UNKNOWN, ZERO, f'%r = "{dialect}.mux"(%c, {value}, %z) : (i1, i1, i1) -> i1')
    both = function(UNKNOWN, f'%r = "arith.andi"(%c, {value}) : (i1, i1) -> i1')
    assert judge(mux, both).verdict == verdict


def test_a_dialect_with_no_poison_is_still_judged():
    mux = function(ZERO, '%r = "logic.mux"(%c, %x, %z) : (i1, i1, i1) -> i1')
    assert judge(mux, function(returned="%x")).verdict == "wrong"
    poison = function('%r = "ub.poison"() {value = #ub.poison} : () -> i1')
    assert judge(mux, poison).verdict == "wrong"


def test_programs_have_its_constants_and_no_poison():
    grammar, names = Grammar([LogicMux]), set()
    for seed in range(200):
        try:
            names |= {op.name for op in grammar.program(SeededDraw(seed)).function.walk()}
        except Discard:
            continue
    assert names == {"logic.mux", "pins.tie", "func.return"}


def test_a_fold_reads_a_constant_of_another_spelling():
    assert foldcheck.verify(LogicMux, seed=1, examples=5, out=None).tally.counts["proved"]


@pytest.mark.parametrize(("op", "stays"), [("logic.mux", 0), ("logic.probe", 1), ("plain.mux", 1)])
def test_a_dead_op_goes_if_it_is_pure(op, stays):
    dead = function(f'%r = "{op}"(%c, %x, %c) : (i1, i1, i1) -> i1', returned="%x")
    (after,) = make_engine("embedded").fold([dead])
    assert len(after.entry.operations) == 1 + stays


def test_a_program_stands_in_the_function_op_of_its_dialect():
    own = in_own_function(function('%r = "logic.mux"(%c, %x, %c) : (i1, i1, i1) -> i1'))
    assert (own.function.name, own.entry.operations[-1].name) == ("pins.module", "pins.output")
    assert own.function.attributes["ports"] == OpaqueAttr("#pins.ports<2, 1>")
    plain = function('%r = "plain.mux"(%c, %x, %c) : (i1, i1, i1) -> i1')
    assert in_own_function(plain) is plain


def test_a_function_op_needs_its_terminator():
    with pytest.raises(FoldcheckError, match="needs a `terminator`"):

        class Endless(FunctionOp, name="pins.endless"):
            pass
