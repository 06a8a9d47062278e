import pytest
from support import one_op, parse

import foldcheck
from foldcheck.ir import UNIT, read_program
from foldcheck.oracles import Options, judge
from foldcheck.reasons import Ground, Reading

pytestmark = pytest.mark.usefixtures("opt22")


def judged(signature, before, after, **options):
    sides = (parse(f"func.func @f{signature} {{\n{body}\n}}") for body in (before, after))
    return judge(*sides, Options(**options))


BINARY = "(%x: i32, %y: i32) -> i32"
GUARDED = """
  %zero = arith.constant 0 : i32
  %safe = arith.cmpi ne, %y, %zero : i32
  %r = scf.if %safe -> i32 {
    %q = arith.divui %x, %y : i32
    scf.yield %q : i32
  } else {
    scf.yield OTHER : i32
  }
  return %r : i32
"""


def test_a_division_in_a_branch_not_taken_excuses_nothing():
    result = judged(BINARY, GUARDED.replace("OTHER", "%x"), GUARDED.replace("OTHER", "%zero"))
    assert result.verdict == "wrong"
    assert result.counterexample.inputs[1] == "0 : i32"


def test_a_division_may_be_removed_and_not_added():
    dead = "%q = arith.divui %x, %y : i32\n return %x : i32"
    assert judged(BINARY, dead, "return %x : i32").verdict == "proved"
    added = judged(BINARY, "return %x : i32", dead)
    assert added.counterexample.actual == ("undefined behaviour",)


@pytest.mark.parametrize(
    ("op", "verdict"),
    [("arith.remui", "wrong"), ("arith.divui", "wrong"), ("math.ipowi", "tested")],
)
def test_a_rewrite_that_an_accepted_reading_allows_is_only_tested(op, verdict):
    result = judged(BINARY, "return %x : i32", f"%q = {op} %x, %y : i32\n return %x : i32")
    assert result.verdict == verdict
    assert verdict == "wrong" or (result.ground is Ground.CONTESTED and "C1" in result.reason)


def test_a_counterexample_that_needs_poison_says_so_and_old_releases_are_spared():
    pair = (
        "return %x : i32",
        "%z = arith.subi %y, %y : i32\n %r = arith.addi %x, %z : i32\n return %r : i32",
    )
    example = judged(BINARY, *pair).counterexample
    assert example.inputs[1] == "poison : i32"
    assert any("poison" in note for note in example.notes)
    assert judged(BINARY, *pair, readings=frozenset([Reading.NO_POISON])).verdict == "tested"


def test_the_solver_finds_a_single_failing_value():
    before = """
      %k = arith.constant 123456789 : i32
      %m = arith.constant 77 : i32
      %p = arith.muli %x, %m : i32
      %r = arith.cmpi eq, %p, %k : i32
      return %r : i1"""
    result = judged("(%x: i32) -> i1", before, "%f = arith.constant false\n return %f : i1")
    assert int(result.counterexample.inputs[0].split()[0]) * 77 % 2**32 == 123456789


def test_a_solver_at_its_limit_gives_tested():
    before = """
      %p = arith.muli %x, %y : i32
      %q = arith.muli %x, %x : i32
      %r = arith.addi %p, %q : i32
      return %r : i32"""
    after = "%s = arith.addi %x, %y : i32\n %r = arith.muli %s, %x : i32\n return %r : i32"
    result = judged(BINARY, before, after, effort=10)
    assert (result.verdict, result.reason) == ("tested", "the solver reached its limit (1 run)")


@pytest.mark.parametrize(
    ("flag", "division", "verdict"),
    [("nsw", "divsi", "proved"), ("nuw", "divui", "proved"), ("nuw", "divsi", "wrong")],
)
def test_a_division_undoes_a_product_that_does_not_wrap(flag, division, verdict):
    before = f"""
      %p = arith.muli %x, %y overflow<{flag}> : i32
      %r = arith.{division} %p, %y : i32
      return %r : i32"""
    assert judged(BINARY, before, "return %x : i32").verdict == verdict


def test_an_input_that_is_never_defined_is_named():
    result = judged(
        BINARY,
        "%z = arith.subi %y, %y : i32\n %r = arith.divui %x, %z : i32\n return %r : i32",
        "return %y : i32",
    )
    assert result.verdict == "proved"
    assert "undefined" in result.reason


@pytest.mark.parametrize(
    ("op", "verdict"), [("index.divu %a, %b", "wrong"), ("arith.divui %a, %b : index", "proved")]
)
def test_only_the_index_dialect_is_also_judged_at_32_bits(op, verdict):
    before = (
        f"%a = index.constant 4294967298\n %b = index.constant 2\n %r = {op}\n return %r : index"
    )
    result = judged("() -> index", before, "%r = index.constant 2147483649\n return %r : index")
    assert result.verdict == verdict
    assert verdict == "proved" or "index is 32 bits wide" in result.counterexample.notes


@pytest.mark.parametrize("type", ["vector<3xi8>", "tensor<1000x1000xi8>", "tensor<?xi8>"])
def test_lanes_of_any_number(type):
    signature, plain = (
        f"(%x: {type}, %y: {type}) -> {type}",
        f"%r = arith.divui %x, %y : {type}\n return %r : {type}",
    )
    padded = f"%z = arith.andi %y, %y : {type}\n" + plain.replace("%y", "%z")
    assert judged(signature, padded, plain).verdict == "proved"
    assert judged(signature, plain, plain.replace("divui", "remui")).verdict == "wrong"
    assert (
        judged(signature, f"return %x : {type}", plain.replace("return %r", "return %x")).verdict
        == "wrong"
    )


def test_buffers_may_overlap():
    signature = "(%a: memref<4xi8>, %b: memref<4xi8>, %i: index, %x: i8, %y: i8) -> i8"
    stores = "memref.store %x, %a[%i] : memref<4xi8>\n memref.store %y, %b[%i] : memref<4xi8>\n"
    load = stores + "%r = memref.load BUFFER[%i] : memref<4xi8>\n return %r : i8"
    assert (
        judged(signature, load.replace("BUFFER", "%b"), stores + "return %y : i8").verdict
        == "proved"
    )
    assert (
        judged(signature, load.replace("BUFFER", "%a"), stores + "return %x : i8").verdict
        == "wrong"
    )
    assert judged(signature, stores + "return %x : i8", "return %x : i8").verdict == "wrong"


def test_an_unknown_attribute_is_never_ignored():
    marked = one_op("arith.addi", ["i8", "i8"], ["i8"], {"saturate": UNIT})
    result = judge(marked, one_op("arith.addi", ["i8", "i8"], ["i8"]))
    assert (result.verdict, result.blocker) == ("unsupported", "the attribute saturate")


class AnyByte(foldcheck.Op):
    name = "choices.any"
    source, out = foldcheck.operand(foldcheck.IntLike), foldcheck.result(foldcheck.IntLike)

    def meaning(self, ctx, source):
        return ctx.any_value(self.out.type).poison_if(source.poison)


def test_the_output_may_narrow_choices_and_not_widen_them():
    options = Options(meanings=lambda op: AnyByte if op.name == AnyByte.name else None)
    free, fixed = (one_op(name, ["i32"], ["i64"]) for name in (AnyByte.name, "arith.extsi"))
    assert judge(free, fixed, options).verdict == "proved"
    assert judge(fixed, free, options).verdict == "wrong"


def test_a_small_rewrite_under_a_product_that_is_itself_rewritten_is_proved():
    shared = """
      %c = arith.constant 3 : i32
      %p = arith.muli %m, %y : i32
      %q = arith.muli %p, %c : i32
      %r = arith.divui %q, %x : i32
      return %r : i32"""
    before = """
      %a = arith.andi %x, %y : i32
      %o = arith.ori %x, %y : i32
      %m = arith.addi %a, %o : i32"""
    after = "%m = arith.addi %x, %y : i32" + shared.replace("%m, %y", "%m, %c").replace(
        "%p, %c", "%p, %y"
    )
    assert judged(BINARY, before + shared, after).verdict == "proved"
    assert judged(BINARY, before + shared, after.replace("addi", "xori")).verdict == "wrong"


def test_one_choice_cannot_be_matched_lane_by_lane():
    options = {"meanings": lambda op: AnyByte if op.name == AnyByte.name else None}
    type = "vector<100xi8>"
    splat = f"""
      %zero = arith.constant 0 : i8
      %any = "choices.any"(%zero) : (i8) -> i8
      %all = vector.broadcast %any : i8 to {type}
      %r = arith.addi %all, %x : {type}
      return %r : {type}"""
    double = f"%r = arith.addi %x, %x : {type}\n return %r : {type}"
    assert judged(f"(%x: {type}) -> {type}", splat, double, **options).verdict != "proved"


def test_one_choice_for_all_lanes_is_not_shared_with_a_choice_for_each():
    type = "vector<100xf32>"
    before = f"""
      %spare = arith.negf %x fastmath<nsz> : f32
      %one = arith.negf %x fastmath<nsz> : f32
      %all = vector.broadcast %one : f32 to {type}
      return %all : {type}"""
    after = f"""
      %all = vector.broadcast %x : f32 to {type}
      %each = arith.negf %all fastmath<nsz> : {type}
      return %each : {type}"""
    assert judged(f"(%x: f32) -> {type}", before, after).verdict != "proved"


def test_a_huge_power_is_kept_from_the_solver():
    squares = "".join(f"%p{n + 1} = arith.muli %p{n}, %p{n} : i64\n" for n in range(40))
    ending = "%c = arith.constant 1 : i64\n %r = arith.andi {}, %c : i64\n return %r : i64"
    sides = squares + ending.format("%p40"), ending.format("%p0")
    assert judged("(%p0: i64) -> i64", *sides, effort=20_000).verdict == "tested"


@pytest.mark.parametrize(("lanes", "verdict"), [("[0, 1]", "unsupported"), ("1", "wrong")])
def test_only_a_splat_says_what_all_lanes_of_a_scalable_constant_are(lanes, verdict):
    text = """"func.func"() ({{
        %c = "arith.constant"() {{value = dense<{}> : vector<[2]xi8>}} : () -> vector<[2]xi8>
        "func.return"(%c) : (vector<[2]xi8>) -> ()
    }}) {{function_type = () -> vector<[2]xi8>, sym_name = "f"}} : () -> ()"""
    assert judge(*(read_program(text.format(n)) for n in (lanes, "0"))).verdict == verdict
