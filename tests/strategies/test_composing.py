"""What the public strategies draw goes straight into the oracles and an engine."""

from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

import foldcheck
from foldcheck.engines import make_engine
from foldcheck.engines.embedded import Folder
from foldcheck.ir import I8, integer_attr, read_program
from foldcheck.oracles import judge, run
from foldcheck.semantics.op import declared_by_users
from foldcheck.strategies import arguments, constants, fold_configurations, ops, programs, types

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
ENGINE = make_engine("embedded")


@quick
@given(st.one_of(ops("arith"), programs("arith"), programs("tensor.dim")), st.data())
def test_a_drawn_op_or_program_is_run_folded_and_judged(subject, data):
    outcome = run(subject, *data.draw(arguments(subject, poison=True)))
    assert outcome.undefined or outcome.results
    (folded,) = ENGINE.fold([subject])
    assert not judge(subject, folded).verdict.is_finding


def identity(type):
    return read_program(
        f'"func.func"() ({{ ^bb0(%x: {type}): "func.return"(%x) : ({type}) -> () }}) '
        f'{{function_type = ({type}) -> {type}, sym_name = "f"}} : () -> ()'
    )


@quick
@given(st.sampled_from(["i8", "f16", "complex<f32>", "vector<2x3xi4>"]), st.data())
def test_a_drawn_constant_is_an_argument_or_a_program(type, data):
    constant = data.draw(constants(type))
    (folded,) = ENGINE.fold([constant])
    assert run(identity(type), constant).results == run(constant).results == run(folded).results


@patch.dict(declared_by_users)
def test_constants_are_of_one_instance_of_a_declared_type():
    class Digit(foldcheck.CustomType, name="composing.digit"):
        base, storage = foldcheck.parameter(10), I8

        def allows(self, value):
            return value.ult(self.base)

    with pytest.raises(InvalidArgument, match="declare a ConstantOp"):
        constants(Digit(10))

    class Literal(foldcheck.ConstantOp, name="composing.literal"):
        out = foldcheck.result(Digit)

    @quick
    @given(constants(Digit(10)) | types(Digit).flatmap(constants))
    def is_a_digit(constant):
        assert constant.bits < 10

    is_a_digit()
    with pytest.raises(InvalidArgument, match="flatmap"):
        constants(Digit)


def test_a_constant_keeps_its_bits_and_needs_the_right_type():
    assert run(identity("i8"), integer_attr(-2, I8)).results == (254,)
    with pytest.raises(foldcheck.FoldcheckError, match="no constant of i32"):
        run(identity("i32"), integer_attr(1, I8))
    with pytest.raises(foldcheck.FoldcheckError, match="no program, op or constant"):
        ENGINE.fold([42])


@pytest.mark.parametrize(
    ("strategy", "shown"),
    [
        (ops("arith.addi"), '"arith.addi"(%arg0, %arg1) : (i8, i8) -> i8'),
        (constants("vector<2xi8>"), "dense<0> : vector<2xi8>"),
        (fold_configurations(), "fold of an op with no results"),
    ],
    ids=["op", "constant", "configuration"],
)
def test_hypothesis_prints_a_readable_case(strategy, shown):
    @quick
    @given(strategy)
    def fails(case):
        raise ValueError

    with pytest.raises(ValueError) as raised:
        fails()
    note = raised.value.__notes__[0]
    assert shown in note and len(note) < 400


def test_the_protocol_is_checked_from_python():
    class Forgetful(Folder):
        def runs_traits(self, results):
            return False

    options = {"programs": 200, "seed": 1, "jobs": 1, "out": None}
    assert foldcheck.check_protocol(engine=Folder(), **options).passed
    assert foldcheck.check_protocol(engine=Forgetful, **options).findings[0].kind == "violation"
