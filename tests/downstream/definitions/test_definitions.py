from pathlib import Path

import pytest

import foldcheck
from foldcheck.api.ops import skeleton
from foldcheck.downstream.definitions.loading import load_definitions
from foldcheck.downstream.learned import plan_learning
from foldcheck.engines import make_engine
from foldcheck.errors import FoldcheckError
from foldcheck.semantics import op as declarations

BASE = """include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
def Toy_Dialect : Dialect { let name = "toy"; }
"""
TOY = """include "toy/Base.td"
// Twice its input.
def Toy_DoubleOp : Op<Toy_Dialect, "double", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins AnySignlessInteger:$in, OptionalAttr<I32Attr>:$name);
  let results = (outs AnySignlessInteger:$result);
}
def Toy_EmitOp : Op<Toy_Dialect, "emit"> {
  let arguments = (ins I8:$byte);
  let results = (outs I8);
}
"""
IRDL = """irdl.dialect @pairs {
  irdl.type @pair {
    %0 = irdl.is f32
    %1 = irdl.is f64
    %2 = irdl.any_of(%0, %1)
    irdl.parameters(element: %2)
  }
  irdl.operation @first {
    %0 = irdl.any
    %1 = irdl.parametric @pairs::@pair<%0>
    irdl.operands(pair: %1)
    irdl.results(first: %0)
  }
  irdl.operation @pack {
    %0 = irdl.base "!builtin.integer"
    %1 = irdl.any
    irdl.operands(bits: variadic %0, tag: optional %1)
  }
}
"""
SQUARES = r'''
import re
from foldcheck.engines.text_engine import TextEngine

class Squares(TextEngine):
    """It lowers a doubling to a sum, and rewrites it to a square."""

    def transform(self, text, flags):
        op = {("--lower",): "addi", ("--canonicalize",): "muli"}.get(tuple(flags))
        double = r'"toy.double"\((%\w+)\).* : \((\w+)\) ->'
        return re.sub(double, rf'"arith.{op}"(\1, \1) : (\2, \2) ->', text) if op else text
'''


def function(body):
    return f"func.func @f(%x: i8) -> i8 {{\n{body}\nreturn %r : i8\n}}"


@pytest.fixture(autouse=True)
def own_declarations():
    before = dict(declarations.declared_by_users)
    yield
    declarations.declared_by_users.clear()
    declarations.declared_by_users.update(before)


@pytest.fixture
def tablegen(tool, opt22):
    tool("llvm-tblgen-22")
    if not Path("/usr/lib/llvm-22/include/mlir/IR/OpBase.td").exists():
        pytest.skip("libmlir-22-dev is not installed")


@pytest.fixture
def toy(tablegen, tmp_path, save):
    (tmp_path / "include/toy").mkdir(parents=True)
    save(BASE, "include/toy/Base.td")
    return str(save(TOY, "include/toy/Ops.td"))


def test_ptr_is_fuzzed_from_its_definitions_alone(tablegen, opt22):
    report = foldcheck.fuzz("ptr", dialects="PtrOps.td", engine=opt22, programs=150, seed=1, jobs=1)
    assert len(report.target_ops) >= 12
    assert "rejected" not in report.counts


def test_definitions_and_a_lowering_find_a_wrong_fold(toy, save):
    options = {"engine": f"{save(SQUARES, 'squares.py')}:Squares", "programs": 30, "seed": 1}
    report = foldcheck.fuzz("toy.double", dialects=toy, lowering="--lower", jobs=1, **options)
    assert ("wrong", ["toy.double"]) in [(found.kind, found.ops) for found in report.findings]


def test_learning_that_runs_out_of_time_goes_on_in_the_next_run(tablegen, opt22):
    engine, notes = make_engine(opt22), []
    for _ in range(9):
        learning, _ = plan_learning(["ptr.store", "ptr.load"], [], engine, 0, ["PtrOps.td"])
        notes.append(learning.notes)
    assert "no time to finish learning 2 ops" in notes[0][0]
    assert notes[-1] == ()


def test_an_op_with_no_instance_says_why(tablegen, opt22):
    with pytest.raises(FoldcheckError, match=r"emitc\.call: nothing that was tried fits callee"):
        foldcheck.fuzz("emitc.call", dialects="EmitC.td", engine=opt22, programs=1)


def test_only_a_pure_op_may_be_dropped(toy, save):
    after = save(function("%r = arith.addi %x, %x : i8"), "after.mlir")
    verdicts = []
    for name in ("double", "emit"):
        before = save(function(f'%d = "toy.{name}"(%x) : (i8) -> i8\n%r = arith.addi %x, %x : i8'))
        (row,) = foldcheck.compare(before, after, dialects=toy, out=None, jobs=1).results
        verdicts.append(row.verdict == "proved")
    assert verdicts == [True, False]


def test_a_skeleton_needs_only_its_meanings(toy, save):
    text = skeleton(toy)
    assert "in_ = operand(T)" in text and 'name_ = attribute(integer(), name="name"' in text
    blank = "    # def meaning(self, ctx, in_):\n    #     return ..."
    filled = save(text.replace(blank, "    def meaning(self, ctx, x): return x * 2"), "toy_ops.py")
    before = save(function('%r = "toy.double"(%x) : (i8) -> i8'))
    after = save(function("%r = arith.addi %x, %x : i8"), "after.mlir")
    assert foldcheck.compare(before, after, dialects=filled, jobs=1).counts == {"proved": 1}
    assert foldcheck.ops(filled) == [("toy.double", True, True), ("toy.emit", True, False)]


def test_a_skeleton_is_fuzzed_as_it_is_printed(tablegen, opt22, save):
    path = save(skeleton("QuantOps.td"), "quant_ops.py")
    report = foldcheck.fuzz(path, engine=opt22, programs=20, seed=1, jobs=1)
    assert report.target_ops == ["quant.dcast", "quant.qcast", "quant.scast"]


def test_a_byte_order_mark_and_crlf_change_nothing(toy):
    other = Path(toy).with_name("OTHER.TD")
    other.write_bytes(b"\xef\xbb\xbf" + TOY.replace("\n", "\r\n").encode())
    assert load_definitions(str(other)).digest == load_definitions(toy).digest


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("(ins I8:$byte)", "?", "the arguments of toy.emit are unset"),
        ("(outs I8)", "?", "the results of toy.emit are unset"),
        ("I8:$byte", '"I8":$byte', "argument byte of toy.emit is no TypeConstraint or"),
        ("I8:$byte", "Pure:$byte", "argument byte of toy.emit is no TypeConstraint or"),
        ("(outs I8)", "(outs I8Attr)", "result 0 of toy.emit is no TypeConstraint;"),
    ],
)
def test_a_definition_that_only_tablegen_accepts_gets_one_message(toy, save, right, wrong, message):
    with pytest.raises(FoldcheckError, match=message):
        load_definitions(str(save(TOY.replace(right, wrong), "include/toy/Bad.td")))


def test_a_missing_include_names_its_place_and_the_remedy(toy, save, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    save(TOY, "elsewhere/Far.td")
    path = str(save('\ninclude "Far.td"\n', "include/toy/Near.td"))
    with pytest.raises(FoldcheckError, match=r"Near\.td:2:\d+: .*Far\.td.*FOLDCHECK_INCLUDE"):
        foldcheck.ops(path)
    monkeypatch.setenv("FOLDCHECK_INCLUDE", str(tmp_path / "elsewhere"))
    assert [op.name for op in foldcheck.ops(path)] == ["toy.double", "toy.emit"]


def test_an_engine_that_lacks_an_irdl_dialect_loads_it(opt22, save):
    path = save("\ufeff" + IRDL, "pairs.irdl.mlir")
    report = foldcheck.fuzz(path, engine=opt22, programs=50, seed=1, jobs=1)
    assert report.target_ops == ["pairs.first", "pairs.pack"]
    assert "rejected" not in report.counts
    ill_typed = save(function('%r = "pairs.first"(%x) : (i8) -> i8'))
    with pytest.raises(FoldcheckError, match=r"expected base type 'pairs\.pair'"):
        foldcheck.check(ill_typed, dialects=path, engine=opt22)


def test_what_was_learned_is_kept_until_its_file_changes(opt22, save, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    engine, example = make_engine(opt22), function("%r = emitc.bitwise_not %x : (i8) -> i8")

    def starts_for(text):
        before = engine.starts
        learning, _ = plan_learning(["emitc"], [save(text)], engine)
        assert [op.name for op in learning.ops(engine)] == [text.split()[8]]
        return engine.starts - before

    assert starts_for(example) > 0
    assert starts_for(example) == 0
    for entry in tmp_path.glob("cache/foldcheck/learned-*"):
        entry.write_text('[{"": "damaged"}')
    assert starts_for(example) > 0
    assert starts_for(example.replace("bitwise_not", "unary_minus")) > 0


def test_a_refused_example_shows_the_engines_message(opt22, save):
    path = save(function("%r = emitc.bitwise_not %x : (i8) -> i8\n%s = arith.extsi %r : i8 to i4"))
    with pytest.raises(FoldcheckError, match=r"refuses 1 example: .*a\.mlir:\d+:\d+: .*extsi"):
        foldcheck.fuzz("emitc", examples=path, engine=opt22)
