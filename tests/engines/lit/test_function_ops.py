"""Functions of dialects other than `func`."""

import pytest

import foldcheck

ADD = "%z = arith.constant 0 : i8\n  %r = arith.addi %x, %z : i8"
KINDS = f"""llvm.func @outside(i8) -> i8
llvm.func @nothing()
llvm.func internal @low(%x: i8) -> i8 {{
  {ADD}
  llvm.call @nothing() : () -> ()
  %s = llvm.call @outside(%r) : (i8) -> i8
  llvm.return %s : i8
}}
gpu.module @kernels {{
  gpu.func @kernel() kernel {{ gpu.return }}
}}
spirv.func @shader() "None" {{ spirv.Return }}
"hw.module"() ({{
^bb0(%x: i8):
  "hw.output"(%x) : (i8) -> ()
}}) {{module_type = !hw.modty<input x : i8, output y : i8>, sym_name = "wire"}} : () -> ()
llvm.mlir.global internal @global() : i8 {{
  %0 = llvm.mlir.constant(1 : i8) : i8
  llvm.return %0 : i8
}}
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @script(%op: !transform.any_op {{transform.readonly}}) {{
    transform.yield
  }}
}}
func.func @plain(%x: i8) -> i8 {{
  {ADD}
  return %r : i8
}}
"""
PLACES = [("low", 3), ("kernel", 11), ("shader", 13), ("wire", 14), ("plain", 27)]
BROKEN = "llvm.func @broken() -> i8 {\n  llvm.return %y : i8\n}\n"
CRASH = """gpu.module @m {
  gpu.func @crash() -> (i8, i1) {
    %p = ub.poison : i8
    %c = arith.constant 1 : i8
    %s, %o = arith.addui_extended %p, %c : i8, i1
    gpu.return %s, %o : i8, i1
  }
}
"""


@pytest.fixture
def checked(opt22, tmp_path):
    def run(text, engine=opt22):
        (tmp_path / "a.mlir").write_text(text)
        return foldcheck.check(tmp_path / "a.mlir", engine=engine, out=tmp_path / "out", jobs=1)

    return run


@pytest.mark.parametrize("engine", ["mlir-opt-22", "embedded"])
def test_each_function_has_a_row(checked, engine):
    rows = checked(KINDS, engine).results
    assert [(row.name, row.line) for row in rows] == PLACES
    assert rows[0].verdict != "unchanged"
    assert [row.verdict for row in rows[1:]] == [*["unchanged"] * 3, "proved"]


def test_each_function_has_a_row_beside_one_that_is_refused(checked):
    rows = checked(KINDS + BROKEN).results
    assert [(row.name, row.line) for row in rows] == [*PLACES, ("broken", 32)]
    assert [row.name for row in rows if row.verdict == "rejected"] == ["broken"]


def test_a_pipeline_may_be_anchored_on_their_module(checked):
    line = "// RUN: mlir-opt %s --pass-pipeline='builtin.module(gpu.module(cse))'\n"
    assert checked(line + KINDS).counts == {"unchanged": len(PLACES)}


def test_a_changed_function_does_not_pass_a_comparison(compared_files):
    rows = compared_files(KINDS, KINDS.replace("constant 0", "constant 1", 1))
    assert [(row.name, row.line) for row in rows] == PLACES
    assert rows[0].verdict in ("unsupported", "wrong")


def test_a_crash_in_one_replays(checked, opt22, tmp_path):
    rows = checked(CRASH + KINDS).results
    assert [row.name for row in rows if row.verdict == "crash"] == ["crash"]
    (again,) = foldcheck.replay(tmp_path / "out", engine=opt22).results
    assert again.verdict == "crash"
