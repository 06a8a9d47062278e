"""Functions of any dialect, in their modules, from a file to a finding that replays."""

import subprocess

import pytest

import foldcheck

BODY = """%one = arith.constant 1 : i8
  %a = arith.addi %x, %x : i8
  %b = arith.andi %x, %one : i8
  %r = arith.xori %a, %b : i8"""
GRAPH = """"hw.module"() ({
^bb0(%x: i8):
  %r = "arith.xori"(%a, %b) : (i8, i8) -> i8
  %b = "arith.andi"(%x, %one) : (i8, i8) -> i8
  %a = "arith.addi"(%x, %x) : (i8, i8) -> i8
  %one = "arith.constant"() {value = 1 : i8} : () -> i8
  "hw.output"(%r) : (i8) -> ()
}) {module_type = !hw.modty<input x : i8, output y : i8>, sym_name = "f"} : () -> ()
"""
FUNCTIONS = {
    "llvm": f"llvm.func @f(%x: i8) -> i8 {{\n{BODY}\nllvm.return %r : i8\n}}\n",
    "gpu": f"gpu.module @m {{\ngpu.func @f(%x: i8) -> i8 {{\n{BODY}\ngpu.return %r : i8\n}}\n}}\n",
    "graph": GRAPH,
}
LAYOUT = "module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>} {\n"
NARROW = f"""{LAYOUT}func.func @f(%x: i64, %y: i64) -> i64 {{
  %i = arith.index_cast %x : i64 to index
  %w = arith.index_cast %i : index to i64
  %r = arith.xori %w, %y : i64
  return %r : i64
}}
}}
"""


@pytest.fixture
def checked(opt22, save, tmp_path):
    return lambda text, engine: foldcheck.check(
        save(text), engine=engine, out=tmp_path / "out", jobs=1
    )


def assert_plain_and_replays(finding, tool, engine):
    assert "foldcheck." not in finding.file.read_text()
    subprocess.run([tool, "--allow-unregistered-dialect", finding.file], check=True, timeout=60)
    assert foldcheck.replay(finding.file, engine=engine).counts == {finding.kind: 1}


@pytest.mark.parametrize("text", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_finding_in_any_function_is_shrunk_and_replays(checked, opt22, text):
    (finding,) = checked(text, "embedded:and-one").findings
    assert finding.ops == ["arith.andi"]
    assert_plain_and_replays(finding, opt22, "embedded:and-one")


@pytest.mark.parametrize("text", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_compared_finding_in_any_function_replays(opt22, save, tmp_path, text):
    paths = save(text), save(text.replace("andi", "ori"), "b.mlir")
    (finding,) = foldcheck.compare(*paths, out=tmp_path / "out", jobs=1).findings
    assert_plain_and_replays(finding, opt22, None)


@pytest.mark.parametrize("kind", ["llvm", "gpu"])
def test_each_release_folds_a_function_alone_in_its_module(any_opt, save, kind):
    from support import fold_file

    (row,) = fold_file(save(FUNCTIONS[kind].replace("constant 1", "constant -1")), any_opt)
    (again,) = row.engine.fold([row.before])
    assert again.same_as(row.after) and not again.same_as(row.before)


def test_a_function_of_iree_is_judged(checked, tool):
    text = f"util.func public @f(%x: i8) -> i8 {{\n{BODY}\nutil.return %r : i8\n}}\n"
    assert checked(text.replace("t 1", "t -1"), tool("iree-opt")).counts == {"proved": 1}


def test_a_finding_keeps_the_data_layout_that_it_needs(checked, tool):
    engine = tool("mlir-opt-19")
    (finding,) = checked(NARROW, engine).findings
    assert finding.ops == ["arith.index_cast"]
    assert "module attributes {dlti.dl_spec" in finding.short_before
    assert_plain_and_replays(finding, engine, engine)


@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        ('sym_name = "f"', 'sym_name = "f", sym_visibility = "private"', ("f", "invalid")),
        ('sym_name = "f"', 'sym_name = "other"', ("f", "invalid")),
        ('sym_name = "g"', 'sym_name = "other"', ("g", "invalid")),
        ("dense<1>", "dense<2>", ("g", "wrong")),
    ],
)
def test_an_engine_that_loses_a_public_symbol_is_found(checked, opt22, save, old, new, row):
    script = f"""#!/bin/sh
case "$*" in *--canonicalize*) {opt22} "$@" | sed 's/{old}/{new}/';; *) exec {opt22} "$@";; esac
"""
    engine = save(script, "lossy-opt")
    engine.chmod(0o755)
    text = "memref.global @g : memref<i8> = dense<1>\nfunc.func @f() {\nreturn\n}\n"
    report = checked(text + "// -----\nfunc.func @h() {\nreturn\n}\n", engine)
    assert [(each.name, each.verdict) for each in report.results if each.verdict.is_finding] == [
        row
    ]
