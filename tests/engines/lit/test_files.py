import io
import subprocess
import sys

import pytest
from engines.samples import binary, op_names, outcome
from support import fold_file

from foldcheck.engines import make_engine
from foldcheck.engines.lit import read_file
from foldcheck.engines.saved_pipelines import safe_pipeline
from foldcheck.errors import FoldcheckError
from foldcheck.limits import MAX_FILE_BYTES

ADD = """func.func @add(%x: i8) -> i8 {
  %c = arith.constant 0 : i8
  %r = arith.addi %x, %c : i8
  return %r : i8
}
"""
CRASH = """func.func @crash() -> (i8, i1) {
  %p = ub.poison : i8
  %c = arith.constant 1 : i8
  %s, %o = arith.addui_extended %p, %c : i8, i1
  return %s, %o : i8, i1
}
"""
BROKEN = "func.func @broken(%x: i8) -> i8 {\n  return %y : i8\n}\n"
TANGLED = """#map = affine_map<(d0) -> (d0 + 1)>
#trait = {
  map = #map
}
!byte = i8
memref.global constant @table : memref<2xi8> = dense<[1, 2]>
func.func private @outside(!byte) -> i8
func.func @uses(%i: index) -> i8 attributes {note = "} // ----- func.func @no("} {
  %j = affine.apply #map(%i)  // a { comment
  "test.use"() {trait = #trait} : () -> ()
  %m = memref.get_global @table : memref<2xi8>
  %v = memref.load %m[%j] : memref<2xi8>
  %r = call @outside(%v) : (i8) -> i8
  return %r : i8
}
module @inner { func.func @add() { return } }
module attributes {test.a} {
  module {
    func.func @add() -> tensor<2xi8> {
      %c = arith.constant dense_resource<blob> : tensor<2xi8>
      return %c : tensor<2xi8>
    }
  }
}
"func.func"() <{function_type = () -> (), sym_name = "generic"}> ({
  "func.return"() : () -> ()
}) : () -> ()
func.func @caller(%x: i8) -> i8 {
  %r = call @broken(%x) : (i8) -> i8
  return %r : i8
}
"""
RESOURCES = '{-#\n  dialect_resources: { builtin: { blob: "0x010000000709" } }\n#-}\n'


@pytest.fixture
def save(tmp_path):
    def write(content, name="a.mlir"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def table(rows):
    return [(row.name, row.line, outcome(getattr(row, "after", row[-1]))) for row in rows]


def test_a_failing_chunk_is_tried_function_by_function(opt22, save):
    path = save(TANGLED + BROKEN + CRASH + ADD + RESOURCES + "// -----\n" + ADD)
    rows = fold_file(path, opt22)
    assert table(rows) == [
        ("uses", 8, "folded"),
        ("inner::@add", 16, "folded"),
        ("add", 19, "folded"),
        ("generic", 25, "folded"),
        ("caller", 28, "folded"),
        ("broken", 32, "rejected"),
        ("crash", 35, "crash"),
        ("add", 41, "folded"),
        ("add", 50, "folded"),
    ]
    assert rows[0].before.symbols.keys() == {"table", "outside"}
    assert "dense<[7, 9]>" in str(rows[2].before)
    assert rows[5].after.reason.startswith(f"{path}:33:10: use of undeclared")
    assert "arith.addui_extended" in op_names(rows[6].before)
    assert op_names(rows[7].after) == ["func.return"]


def test_places_hold_in_each_release(any_opt, save):
    path = save(ADD + "// -----\n" + BROKEN + "// -----\n" + ADD + BROKEN)
    reasons = [row.after.reason for row in fold_file(path, any_opt) if row.before is None]
    assert [reason.partition(": ")[0] for reason in reasons] == [f"{path}:8:10", f"{path}:17:10"]


def test_a_missing_brace_costs_one_function(opt22, save):
    rows = fold_file(save(BROKEN.removesuffix("}\n") + ADD), opt22)
    assert table(rows) == [("broken", 1, "rejected"), ("add", 3, "folded")]


def test_one_bad_function_among_many_takes_few_starts(opt22, save):
    good = [ADD.replace("@add", f"@f{n}") for n in range(700)]
    engine = make_engine(opt22)
    before = engine.starts
    rows = read_file(save("".join([*good[:350], BROKEN, *good[350:]])), engine)
    assert [row.name for row in rows if outcome(row.program) != "folded"] == ["broken"]
    assert len(rows) == 701
    assert engine.starts - before == 3


def test_ops_outside_functions_are_not_lost(opt22, save):
    harmless = '%0 = "test.source"() : () -> i8\n"test.sink"(%0) : (i8) -> ()\n'
    assert table(fold_file(save(harmless + ADD), opt22)) == [("add", 3, "folded")]
    loose = "".join(CRASH.splitlines(True)[1:4]) + '"test.sink"(%s, %o) : (i8, i1) -> ()\n'
    rows = fold_file(save(ADD + loose), opt22)
    assert table(rows) == [("add", 1, "folded"), ("(module)", 6, "crash")]
    assert outcome(rows[1].engine.fold([rows[1].before])[0]) == "crash"
    rows = fold_file(save(ADD + BROKEN.replace("func.func", "func.fnuc")), opt22)
    assert table(rows) == [("add", 1, "folded"), ("broken", 6, "rejected")]
    rows = fold_file(save(ADD + "arith.nothing\n"), opt22)
    assert table(rows) == [("add", 1, "folded"), ("(module)", 6, "rejected")]


def test_a_private_function_is_judged_for_all_arguments(opt22, save):
    text = """
    func.func private @callee(%x: i8) -> i8 { return %x : i8 }
    func.func private @unused() { return }
    func.func @main() -> i8 {
      %c = arith.constant 3 : i8
      %r = call @callee(%c) : (i8) -> i8
      return %r : i8
    }"""
    callee, unused, main = fold_file(save(text), opt22, "--sccp --symbol-dce")
    assert callee.after.same_as(callee.before)
    assert unused.after.same_as(unused.before)
    assert not main.after.same_as(main.before)


def test_run_lines_give_the_pipelines(any_opt, save):
    lines = (
        "// RUN: mlir-opt %s -cse --verify-diagnostics | FileCheck %s --check-prefix=A\n"
        "// RUN: mlir-opt %s \\\n"
        "// RUN:  -pass-pipeline='builtin.module(func.func(canonicalize{test-convergence}))'\n"
        "// RUN: mlir-opt -cse < %s\n"
    )
    kept, folded = fold_file(save(lines + ADD), any_opt)
    assert kept.engine.pipeline == "--cse"
    assert kept.after.same_as(kept.before)
    assert op_names(folded.after) == ["func.return"]
    (row,) = fold_file(save(lines + ADD), any_opt, "--sccp")
    assert row.engine.pipeline == "--sccp"


@pytest.mark.parametrize(
    "flags",
    [
        "--load-pass-plugin=plugin.so",
        "-o out",
        "-o=out",
        "--log-actions-to=out",
        "--mlir-pass-pipeline-crash-reproducer=out",
        "--snapshot-op-locations=filename=out",
        "'--pass-pipeline=builtin.module(snapshot-op-locations{filename=out})'",
        "'--inline=default-pipeline=snapshot-op-locations{filename=out}'",
        "--transform-preload-library=transform-library-paths=in",
        "--mlir-elide-elementsattrs-if-larger=1",
        "--mlir-print-local-scope",
        "@flags",
        "$(touch out) `touch out`; touch out",
    ],
)
def test_a_file_cannot_reach_out_through_its_flags(opt22, save, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    (row,) = fold_file(save(f"// RUN: mlir-opt %s --cse {flags}\n" + ADD), opt22)
    assert row.pipeline == "--cse" or row.after.verdict == "rejected"
    assert row.engine.pipeline in ("--cse", "--canonicalize")
    assert [path.name for path in tmp_path.iterdir()] == ["a.mlir"]


def test_a_saved_pipeline_is_held_to_the_same(opt22):
    assert safe_pipeline("-canonicalize --arith-expand", opt22) == "--canonicalize --arith-expand"
    with pytest.raises(FoldcheckError, match="may touch files"):
        safe_pipeline("--canonicalize --load-pass-plugin=a.so", opt22)


def test_a_reproducer_s_pipeline_is_not_run(tool, save):
    resource = '{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(canonicalize)" } } #-}'  # noqa: E501
    (row,) = read_file(save(ADD + resource), make_engine(tool("mlir-opt-16")))
    assert "arith.addi" in op_names(row.program)


def test_an_expected_error_is_no_fault_of_the_file(opt22, save):
    (row,) = fold_file(save("// expected-error@+2 {{undeclared}}\n" + BROKEN), opt22)
    assert row.after.reason.startswith("the test expects an error")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: text.replace("{\n", '{ // naïve "日本語\n').encode() + b"// \xff",
        lambda text: text.replace(" : i8\n", " : i8 loc(#a)\n").replace(
            "}\n", '} #a = loc("b.c":1:2)\n'
        ),
    ],
)
def test_an_ordinary_file_reads_as_a_clean_one(opt22, save, change):
    text = ADD.replace("@add", '@"süm"') + "// -----\n" + ADD
    clean, ordinary = (
        fold_file(save(content, "-a b.mlir"), opt22) for content in (text, change(text))
    )
    assert table(ordinary) == [("süm", 1, "folded"), ("add", 7, "folded")]
    assert all(a.after.same_as(b.after) for a, b in zip(clean, ordinary, strict=True))


def test_bytecode_and_standard_input(opt22, monkeypatch):
    data = subprocess.check_output([opt22, "--emit-bytecode"], input=ADD.encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    (row,) = fold_file("-", "embedded")
    assert (row.name, op_names(row.after)) == ("add", ["func.return"])


def test_the_generic_form_needs_no_binary(save, monkeypatch):
    monkeypatch.setenv("PATH", "")
    good = str(binary("addi", 0))
    rows = fold_file(save(good + good.replace('"f"', '"g"').replace("(%1)", "(%9)")), "embedded")
    assert table(rows) == [("f", 1, "folded"), ("g", 7, "rejected")]
    with pytest.raises(FoldcheckError, match="needs mlir-opt on PATH; install"):
        fold_file(save(ADD), "embedded")


@pytest.mark.parametrize("text", ["", "// nothing\n", "func.func private @f()\n"])
def test_a_file_with_no_function_gives_none(opt22, save, text):
    assert fold_file(save(text), opt22) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BROKEN, r"a.mlir:2:10: use of undeclared"),
        ("\nthis is prose", r"a.mlir:2:1: custom op 'this' is unknown"),
        ("module {" * 5000, "nest deeper than the limit"),
        ("func.func @f(%x: " + "tuple<" * 5000, "nest deeper than the limit"),
        (b"ML\xefR\x01junk", "cannot read this bytecode"),
    ],
    ids=["syntax", "prose", "regions", "types", "bytecode"],
)
def test_an_unreadable_file_gets_one_line(opt22, save, text, message):
    with pytest.raises(FoldcheckError, match=message):
        fold_file(save(text), opt22)


def test_limits_on_size_and_width(opt22, save, tmp_path):
    with open(tmp_path / "large.mlir", "wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(FoldcheckError, match="larger than the limit"):
        fold_file(tmp_path / "large.mlir", opt22)
    wide = ADD.replace("@add", "@wide").replace("i8", "i16000000")
    rows = fold_file(save(ADD + wide), opt22)
    assert table(rows) == [("add", 1, "folded"), ("wide", 6, "unsupported")]


def test_a_small_file_gives_the_same_in_one_start(any_opt, save):
    text = TANGLED.partition("module @inner")[0] + ADD
    if not any_opt.endswith("15"):
        text += TANGLED[TANGLED.index("module attr") : TANGLED.index('"func.func"')] + RESOURCES
    engine = make_engine(any_opt)
    starts = engine.starts
    short = fold_file(save(text), any_opt)
    assert engine.starts == starts
    long = fold_file(save(text + " " * 5000), any_opt)
    assert engine.starts == starts + 2
    assert table(short) == table(long)
    for a, b in zip(short, long, strict=True):
        assert a.before.same_as(b.before)
        assert a.after.same_as(b.after)


def test_input_that_exhausts_the_parser_is_no_finding(opt22, save):
    deep = f"func.func @f() attributes {{a = affine_map<(d) -> ({'-' * 200_000}d)>}} {{ return }}"
    wide = ADD.replace("i8", "vector<1000000000xi8>")
    rows = fold_file(save(f"{deep}\n// -----\n{wide}"), opt22)
    assert [outcome(row.after) for row in rows] == ["unsupported"] * 2


@pytest.mark.parametrize(
    ("release", "pipeline", "type", "op"),
    [
        (15, "--arith-expand", "vector<2xi8>", "ceildivui"),
        (22, "--canonicalize", "tensor<?xi8>", "xori"),
    ],
)
def test_output_that_verifies_and_does_not_parse_is_invalid(
    tool, save, release, pipeline, type, op
):
    text = f"func.func @f(%x: {type}) -> {type} {{ %r = arith.{op} %x, %x : {type} return %r : {type} }}"  # noqa: E501
    (row,) = fold_file(save(text), tool(f"mlir-opt-{release}"), pipeline)
    assert (row.after.verdict, row.after.reason[-16:]) == ("invalid", "cannot read back")


@pytest.mark.parametrize(
    "ops",
    [
        """%v = vector.splat %x : vector<4xi8>
        %w = vector.insertelement %x, %v[%i : i32] : vector<4xi8>
        %r = vector.extractelement %w[%i : i32] : vector<4xi8>""",
        """%v = "vector.splat"(%x) : (i8) -> vector<4xi8>
        %w = "vector.insertelement"(%x, %v, %i) : (i8, vector<4xi8>, i32) -> vector<4xi8>
        %r = "vector.extractelement"(%w, %i) : (vector<4xi8>, i32) -> i8""",
    ],
    ids=["custom", "generic"],
)
def test_the_embedded_engine_takes_ops_that_its_reader_has_dropped(opt22, save, ops):
    path = save(f"func.func @f(%x: i8, %i: i32) -> i8 {{\n{ops}\nreturn %r : i8\n}}")
    (row,) = fold_file(path, "embedded")
    names = ["vector.splat", "vector.insertelement", "vector.extractelement", "func.return"]
    assert (op_names(row.before), outcome(row.after)) == (names, "folded")
    assert outcome(fold_file(path, opt22)[0].after) == "rejected"
