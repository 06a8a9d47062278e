import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from campaign.samples import AND_ONE
from markdown_it import MarkdownIt

import foldcheck
from foldcheck.api.export import export
from foldcheck.api.exports import checks
from foldcheck.cli import main
from foldcheck.errors import FoldcheckError
from foldcheck.findings import saved

FORMAT_1 = Path(__file__).parents[2] / "findings" / "format-1"
PASSES, FAILS = [[0, 0]], [[0, 1]]
HOSTILE = "[[X]] {{.*}} {[[{ RUN: touch x CHECK-NOT: f XFAIL: * END. %s ``` | <b> @all"

MAXNUMF = """
func.func private @f(%x: f32) -> f32 {
  %c = arith.constant 0xFF800000 : f32
  %0 = arith.maxnumf %x, %c : f32
  return %0 : f32
}
"""
TRANSPOSE = """
func.func @f(%a: memref<2xi8>, %b: memref<2xi8>) {
  linalg.transpose ins(%a : memref<2xi8>) outs(%b : memref<2xi8>) permutation = [0]
  return
}
"""
SHUFFLE = """
func.func @f() -> vector<2xi8> {
  %c = arith.constant dense<[1, -2]> : vector<2xi8>
  %p = ub.poison : vector<2xi8>
  %0 = vector.shuffle %c, %p [0, 2] : vector<2xi8>, vector<2xi8>
  return %0 : vector<2xi8>
}
"""


@pytest.fixture
def compared(opt22, tmp_path):
    def compare(before, after):
        paths = tmp_path / "before.mlir", tmp_path / "after.mlir"
        for path, text in zip(paths, (before, after), strict=True):
            path.write_text(text)
        (finding,) = foldcheck.compare(*paths, engine=opt22, out=tmp_path, jobs=1).findings
        return finding

    return compare


def file_check(tool, tmp_path, lines, text):
    (tmp_path / "checks").write_text("\n".join(lines))
    command = [tool("FileCheck-22"), tmp_path / "checks"]
    return subprocess.run(command, input=text, text=True, capture_output=True).returncode


def test_a_test_fails_on_the_bad_release_and_passes_on_the_good(found, statuses, opt22):
    path = found(MAXNUMF, "mlir-opt-19")
    for engine, directive in ((None, "CHECK-NOT"), (opt22, "CHECK-NEXT")):
        text = export(path, form="lit", engine=engine)
        assert text.startswith("// RUN: mlir-opt %s --canonicalize | FileCheck %s\n")
        assert directive in text and '"arith.' not in text
        assert (statuses(text, "mlir-opt-19"), statuses(text)) == (FAILS, PASSES)
    with pytest.raises(FoldcheckError, match="mlir-opt-19 has no fix"):
        export(path, form="lit", engine="mlir-opt-19")


def test_a_crash_is_a_test_and_no_program(found, statuses):
    path = found(SHUFFLE, "mlir-opt-19")
    text = export(path, form="lit")
    assert statuses(text, "mlir-opt-19")[0][-1] and statuses(text) == PASSES
    with pytest.raises(FoldcheckError, match="cannot show this: its verdict is crash"):
        export(path, form="runner")


def test_invalid_output_that_mlir_opt_accepts_fails_the_test(found, statuses, opt22, tmp_path):
    hider = tmp_path / "hiding-opt"
    rename = 's/sym_name = "f"/&, sym_visibility = "private"/; s/func.func @f/func.func private @f/'
    hider.write_text(
        f'#!/bin/sh\ncase "$*" in *--canonicalize*) {opt22} "$@" | sed \'{rename}\';;\n'
        f'*) exec {opt22} "$@";; esac\n'
    )
    hider.chmod(0o755)
    path = found("func.func @f(%x: i8) -> i8 { return %x : i8 }", str(hider))
    text = export(path, form="lit")
    assert statuses(text.replace("hiding-opt", str(hider))) == [[0, 0, 1]]
    assert statuses(text.replace("hiding-opt", opt22)) == [[0, 0, 0]]


def test_a_file_of_format_1_is_a_test_for_its_old_release(statuses, tool):
    tool("mlir-opt-15")
    text = export(FORMAT_1 / "fuzz-15.txt", form="lit")
    assert statuses(text, "mlir-opt-15") == FAILS


def test_a_protocol_finding_is_replayed(statuses, tool, monkeypatch):
    tool("foldcheck")
    text = export(FORMAT_1 / "protocol-embedded.txt", form="lit", engine="embedded")
    assert statuses(text) == [[1, 1]]
    monkeypatch.setenv("FOLDCHECK_ENGINE", "embedded")
    assert statuses(text) == PASSES


LONG = "".join(f"  %{n} = a.b %x {{n = {n}}} : i8\n" for n in range(20))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("  return %x : i1\n", "  return %x : i16\n"),
        ("  return %x : i8\n", "  return %y : i8\n"),
        ("  a.b %x\n  return\n", "  return\n"),
        ("  return\n", "  a.b %x\n  return\n"),
        (f'  a.b [[%x]] {{s = "{HOSTILE}"}}\n', f'  a.b [[%y]] {{s = "{HOSTILE}"}}\n'),
        (LONG, LONG.replace("%x {n = 9}", "%y {n = 9}")),
        (LONG, LONG.replace("  %9 = a.b %x {n = 9} : i8\n", "")),
    ],
)
def test_both_kinds_of_check_tell_the_outputs_apart(tool, tmp_path, right, wrong):
    right, wrong = (f"func.func @f(%x: i8, %y: i8) {{\n{body}}}\n" for body in (right, wrong))
    for lines in (checks.is_just(right, wrong), checks.is_not(wrong, right, "f")):
        assert [file_check(tool, tmp_path, lines, text) for text in (right, wrong)] == [0, 1]
        assert not re.search(r"RUN:|XFAIL:|END\.", "".join(lines))


def test_a_difference_in_an_alias_alone_is_told(tool, tmp_path):
    body = "func.func @f(%x: index) {\n  a.b #map(%x)\n}\n"
    right, wrong = (f"#map = affine_map<(d0) -> (d0 + {n})>\n" for n in (1, 2))
    printed = [f"{alias}module {{\n{body}}}\n" for alias in (right, wrong)]
    right, wrong = right + body, wrong + body
    for lines in (checks.is_just(right, wrong), checks.is_not(wrong, right, "f")):
        assert [file_check(tool, tmp_path, lines, text) for text in printed] == [0, 1]


def test_a_program_shows_a_difference_in_memory(found, statuses, tool):
    tool("mlir-runner-22")
    text = export(found(TRANSPOSE, "mlir-opt-19"), form="runner")
    assert "RUN: mlir-opt-19 %s --canonicalize" in text
    assert statuses(text) == [[0, 0, 0], [0, 0, 0, 1]]
    assert statuses(text.replace("RUN: mlir-opt-19", "RUN: mlir-opt-22"))[1] == [0, 0, 0, 0]


def test_a_program_holds_the_output_where_no_pass_made_it(compared, statuses, tool):
    tool("mlir-runner-22")
    before = """
    func.func @main(%m: vector<2xi1>, %t: tensor<?xf32>) -> (vector<2xi1>, tensor<?xf32>) {
      %0 = arith.mulf %t, %t : tensor<?xf32>
      return %m, %0 : vector<2xi1>, tensor<?xf32>
    }"""
    text = export(compared(before, before.replace("mulf", "addf")).file, form="runner")
    assert statuses(text) == [[0, 0, 0], [0, 0, 1]]


def test_poison_is_no_program(compared, tool):
    tool("mlir-runner-22")
    before = "func.func @f(%x: i8) -> i8 {\n %0 = arith.addi %x, %x : i8\n return %0 : i8\n}"
    finding = compared(before, before.replace("%x, %x", "%x, %x overflow<nsw>"))
    with pytest.raises(FoldcheckError, match="the output is poison"):
        export(finding.file, form="runner")


def test_a_report_says_which_releases_are_affected(found, opt22, capsys):
    path = found(MAXNUMF, "mlir-opt-19")
    engines = ["--engine", "mlir-opt-19", "--engine", opt22]
    assert main(["export", str(path), "--as", "issue", *engines]) == 0
    text = capsys.readouterr().out
    assert "\nmlir-opt input.mlir --canonicalize\n" in text and "arith.maxnumf fold" in text
    assert re.search(r"^\| `mlir-opt-19` \| `19\.[\d.]+` \| \*\*yes\*\* \| wrong \|$", text, re.M)
    assert re.search(r"^\| `mlir-opt-22` \| `22\.[\d.]+` \| no \|", text, re.M)


def test_users_text_stays_text(compared, statuses, tmp_path):
    before = f"""
    func.func @"{HOSTILE}"(%x: i8) -> i8 {{
      %0 = arith.subi %x, %x {{a.note = "{HOSTILE}"}} : i8
      return %0 : i8
    }}"""
    finding = compared(before, before.replace("subi", "addi"))
    path = saved.save(replace(finding, notes=[f"{HOSTILE}\n// RUN: false"]), tmp_path)
    text = export(path, form="lit")
    assert text.count("RUN:") == 1 and not re.search(r"XFAIL:|END\.", text)
    assert statuses(text) == PASSES
    assert statuses(text.replace("\n  %0 = arith.subi", "\n  %0 = arith.addi")) == FAILS
    tokens = MarkdownIt().parse(export(path, form="issue"))
    prose = [x.content for token in tokens for x in token.children or () if x.type != "code_inline"]
    assert not any("touch" in words for words in prose)
    assert sum(HOSTILE in token.content for token in tokens if token.type == "fence") == 3


@pytest.mark.parametrize("form", ["lit", "runner", "issue"])
def test_a_file_chooses_no_binary_and_no_flag(found, tmp_path, form, tool):
    tool("mlir-runner-22")
    path, trap = found(AND_ONE, "embedded:and-one"), tmp_path / "mlir-opt"
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    trap.chmod(0o755)
    text = path.read_text().replace("embedded:and-one", str(trap))
    path.write_text(text.replace("pipeline: --canonicalize", "pipeline: --load-pass-plugin=a.so"))
    with pytest.raises(FoldcheckError, match="may touch files"):
        export(path, form=form)
    commands = re.findall("RUN:.*|\nmlir-opt.*", export(path, form=form, pipeline="--cse"))
    assert commands and str(tmp_path) not in "".join(commands)
    assert not (tmp_path / "ran").exists()
