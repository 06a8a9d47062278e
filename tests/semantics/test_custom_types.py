import pytest

import foldcheck
from foldcheck import (
    ConstantOp,
    CustomType,
    Derived,
    FoldcheckError,
    Op,
    Types,
    operand,
    parameter,
    result,
    same_type,
)
from foldcheck.ir import I8, I32, float_type, integer_type, parse_type, read_program
from foldcheck.oracles import judge, run
from foldcheck.oracles.refute.contents import Style, contents
from foldcheck.oracles.refute.interpreter.inputs import unpacked
from foldcheck.semantics.custom_types import declared
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar


class Residue(CustomType, name="clock.int"):
    syntax = ("<{modulus}>", "<{modulus} : {storage}>")
    modulus = parameter(7, 100, 1000)
    storage = parameter(I8, I32, default=I8)
    poison = False

    def is_valid(self):
        return 2 * self.modulus < 1 << self.storage.width

    def allows(self, value):
        return value.ult(self.modulus)


Residues = Types(Residue, "scalar", "tensor", static=True)


class Literal(ConstantOp, name="clock.literal"):
    out = result(Residues)


class Add(Op, name="clock.add"):
    T = same_type(Residues)
    lhs, rhs, out = operand(T), operand(T), result(T)
    pure = commutative = True

    def meaning(self, ctx, lhs, rhs):
        return (lhs + rhs).urem(Residue.of(self.out).modulus)

    def total(self, a, b):
        return (a + b) % Residue.of(self.out).modulus

    def fold(self, constants):
        if constants.rhs and constants.rhs.is_zero:
            return self.lhs
        return foldcheck.fold_lanes(self.out.type, self.total, *constants)


class Widen(Op, name="clock.widen"):
    source, out = operand(Residue), result(Residue)

    def is_valid(self):
        return Residue.of(self.source).modulus < Residue.of(self.out).modulus

    def meaning(self, ctx, source):
        return source.zext(ctx.width(self.out))


Z = "!clock.int<7>"


def function(type, *lines, arguments=1):
    names = ", ".join(f"%a{n}: {type}" for n in range(arguments))
    last = lines[-1].split()[0] if lines else "%a0"
    signature = f"({', '.join([type] * arguments)}) -> {type}"
    return read_program(
        f'"func.func"() ({{\n^bb0({names}):\n{chr(10).join(lines)}\n'
        f'"func.return"({last}) : ({type}) -> ()\n'
        f'}}) {{function_type = {signature}, sym_name = "f"}} : () -> ()'
    )


def plus(number, type=Z):
    value = f"{number} : i8" if type == Z else f"dense<{number}> : {type.replace(Z, 'i8')}"
    return function(
        type,
        f'%c = "clock.literal"() {{value = {value}}} : () -> {type}',
        f'%r = "clock.add"(%a0, %c) : ({type}, {type}) -> {type}',
    )


def test_parameters_are_read_from_each_form_and_spelt_in_the_shortest():
    own = Residue.of(parse_type("tensor<2x!clock.int< 1000:i32 >>"))
    assert (own.modulus, own.storage) == (1000, I32)
    assert [type.text for type in Residue.examples()] == [
        *(Z, "!clock.int<7 : i32>", "!clock.int<100>"),
        *("!clock.int<100 : i32>", "!clock.int<1000 : i32>"),
    ]


@pytest.mark.parametrize("text", ["<1000>", "<seven>", "", "<7 : 3>", "<7, i8>"])
def test_an_instance_that_does_not_fit_is_not_declared(text):
    assert declared(parse_type(f"!clock.int{text}")) is None


def test_a_syntax_must_name_the_parameters():
    with pytest.raises(FoldcheckError, match="must name its parameters"):

        class Misspelt(CustomType, name="clock.misspelt"):
            syntax, size = "<{seize}>", parameter(1)


@pytest.mark.parametrize("type", [Z, f"tensor<3x{Z}>", f"tensor<100000x{Z}>"])
def test_arguments_are_valid_values(type):
    assert judge(plus(0, type), function(type)).verdict == "proved"
    assert judge(plus(1, type), function(type)).verdict == "wrong"


def test_a_witness_is_a_valid_value_of_the_declared_type():
    (shown,) = judge(plus(1), function(Z)).counterexample.inputs
    assert shown in [f"{n} : {Z}" for n in range(7)]


@pytest.mark.parametrize("lanes", [3, 100])
def test_an_output_with_one_invalid_lane_is_wrong(lanes):
    type = f"tensor<{lanes}x{Z}>"
    verdicts = [judge(plus(0, type), plus([0] * (lanes - 1) + [n], type)).verdict for n in (0, 7)]
    assert verdicts[0] in ("proved", "unchanged") and verdicts[1] == "wrong"


def test_each_valid_value_counts():
    class AllBut(Op, name="clock.all_but"):
        source, out = operand(Residue(7)), result(Residue(7))
        spoilt = foldcheck.attribute(foldcheck.integer())

        def meaning(self, ctx, source):
            return (source == self.spoilt).select((source + 1).urem(7), source)

    for n in range(9):
        before = function(Z, f'%r = "clock.all_but"(%a0) {{spoilt = {n}}} : ({Z}) -> {Z}')
        assert judge(before, function(Z)).verdict == ("wrong" if n < 7 else "proved")


def test_tensor_ops_move_its_values():
    there_and_back = function(
        Z,
        f'%t = "tensor.from_elements"(%a0) : ({Z}) -> tensor<{Z}>',
        f'%r = "tensor.extract"(%t) : (tensor<{Z}>) -> {Z}',
    )
    assert judge(there_and_back, function(Z)).verdict == "proved"
    assert judge(there_and_back, plus(1)).verdict == "wrong"


def test_a_loop_carries_valid_values():
    def looping(number):
        return read_program(
            f"""
"func.func"() ({{
^bb0(%x: {Z}, %n: index):
  %one = "arith.constant"() {{value = 1 : index}} : () -> index
  %c = "clock.literal"() {{value = {number or 0} : i8}} : () -> {Z}
  %r = "scf.for"(%one, %n, %one, %x) ({{
  ^bb0(%i: index, %old: {Z}):
    %new = "clock.add"(%old, %c) : ({Z}, {Z}) -> {Z}
    %next = "clock.add"({"%old" if number is None else "%new"}, %x) : ({Z}, {Z}) -> {Z}
    "scf.yield"(%next) : ({Z}) -> ()
  }}) : (index, index, index, {Z}) -> {Z}
  "func.return"(%r) : ({Z}) -> ()
}}) {{function_type = ({Z}, index) -> {Z}, sym_name = "f"}} : () -> ()"""
        )

    assert judge(looping(0), looping(None)).verdict == "proved"
    assert judge(looping(1), looping(None)).verdict == "wrong"


def test_memory_holds_valid_values():
    def storing(number):
        return read_program(
            f"""
"func.func"() ({{
^bb0(%m: memref<{Z}>):
  %x = "memref.load"(%m) : (memref<{Z}>) -> {Z}
  %c = "clock.literal"() {{value = {number or 0} : i8}} : () -> {Z}
  %y = "clock.add"(%x, %c) : ({Z}, {Z}) -> {Z}
  "memref.store"({"%x" if number is None else "%y"}, %m) : ({Z}, memref<{Z}>) -> ()
  "func.return"() : () -> ()
}}) {{function_type = (memref<{Z}>) -> (), sym_name = "f"}} : () -> ()"""
        )

    assert judge(storing(0), storing(None)).verdict == "proved"
    assert judge(storing(1), storing(None)).verdict == "wrong"


def test_real_runs_take_valid_values():
    assert run(plus(5), 6).results == (4,)
    assert run(plus(5, f"tensor<2x{Z}>"), [1, 6]).results == ([6, 4],)
    for style in Style:
        bits, _ = unpacked(I8, contents("argument", parse_type(Z), 50, style), 50)
        assert len(set(bits)) > 1 and max(bits) < 7


def test_a_real_run_refuses_an_argument_that_is_no_valid_value():
    with pytest.raises(FoldcheckError, match=r"7 is no valid value of !clock.int<7>"):
        run(plus(5), 7)


def test_a_sound_fold_passes():
    report = foldcheck.verify(Add, seed=1, examples=10, out=None)
    assert report.tally.counts["proved"] > 100


def test_a_fold_that_leaves_the_valid_values_is_wrong():
    class Unreduced(Add):
        def total(self, a, b):
            return a + b - Residue.of(self.out).modulus * (a + b > Residue.of(self.out).modulus)

    with pytest.raises(AssertionError, match=r"that !clock.int<\d+> does not\s+allow"):
        foldcheck.verify(Unreduced, seed=1, examples=10, out=None)


def test_only_what_the_verifier_allows_is_generated():
    grammar, ops = Grammar([Widen, Add]), []
    for seed in range(100):
        try:
            ops += grammar.program(SeededDraw(seed)).function.walk()
        except foldcheck.Discard:
            continue
    widenings = [Widen(op) for op in ops if op.name == Widen.name]
    assert len(widenings) > 30 and all(op.is_valid() for op in widenings)
    assert {op.name for op in ops} == {"clock.add", "clock.widen", "clock.literal", "func.return"}


def test_a_fold_with_no_constant_op_says_what_to_declare():
    class Bits(CustomType, name="bare.bits"):
        width = parameter(3)
        storage = property(lambda self: integer_type(self.width))

    class Zero(Op, name="bare.zero"):
        T = same_type(Bits)
        source, out = operand(T), result(Derived(T, lambda type: Bits(Bits.of(type).width + 1)))

        def meaning(self, ctx, source):
            return source.zext(ctx.width(self.out)) & 0

        def fold(self, constants):
            return 0

    with pytest.raises(AssertionError, match=r"declare a\s+ConstantOp"):
        foldcheck.verify(Zero, seed=1, examples=5, out=None)


def test_a_float_may_be_the_storage():
    class Number(CustomType, name="real.number"):
        storage = float_type("f16")

        def allows(self, value):
            return ~value.is_nan

    class Same(Op, name="real.same"):
        source, out = operand(Number), result(Number)

        def meaning(self, ctx, source):
            return source.poison_if(source.is_nan)

    type = "!real.number"
    before = function(type, f'%r = "real.same"(%a0) : ({type}) -> {type}')
    assert judge(function(type), before).verdict == "proved"


def test_the_width_of_an_undeclared_type_says_what_to_declare():
    class Opaque(Op, name="vague.zero"):
        source, out = operand(), result()

        def meaning(self, ctx, source):
            return foldcheck.Int.of(0, ctx.width(self.out))

    before = function("!vague.t", '%r = "vague.zero"(%a0) : (!vague.t) -> !vague.t')
    assert "declare it as a CustomType" in judge(before, function("!vague.t")).reason
