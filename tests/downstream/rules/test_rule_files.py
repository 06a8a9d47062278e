import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import foldcheck
from foldcheck import FoldcheckError

HERE = Path(__file__).parent
PDLL = 'Pattern Idempotent\n  => replace op<arith.ori>(x: Value<type<"i8">>, x) with x;\n'
PDL = """\
pdl.pattern @idempotent : benefit(1) {
  %t = type : i8
  %x = operand
  %root = operation "arith.ori"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}
"""


def rows(report):
    return [(row.name, row.line, row.verdict) for row in report.results]


@pytest.mark.parametrize(("text", "name"), [(PDLL, "a b.pdll"), (PDL, "a b.mlir")])
def test_a_file_from_windows_reads_the_same(proved, tmp_path, text, name):
    (path := tmp_path / name).write_bytes(f"\ufeff// é\n{text}".replace("\n", "\r\n").encode())
    assert [row[1:] for row in rows(proved(path))] == [(2, "proved")]


def test_an_included_rule_has_its_own_place(proved, save, tmp_path, monkeypatch):
    (tmp_path / "far").mkdir()
    included = save(PDLL, "far/Shared.pdll")
    (tmp_path / "near").mkdir()
    main = save('#include "Shared.pdll"\n', "near/a.pdll")
    with pytest.raises(FoldcheckError, match=r"a\.pdll:1:.*FOLDCHECK_INCLUDE"):
        proved(main)
    monkeypatch.setenv("FOLDCHECK_INCLUDE", str(included.parent))
    assert [(row.file, row.line) for row in proved(main).results] == [(str(included), 1)]


def test_a_folder_and_the_sections_of_a_test(proved, save, tmp_path):
    save(f"// RUN: mlir-pdll %s -split-input-file\n{PDLL}// -----\n{PDLL}", "a.pdll")
    save(PDL.replace("@idempotent ", ""), "b.mlir")
    save("func.func private @no_rule()", "c.mlir")
    expected = [("Idempotent", 2), ("Idempotent", 5), ("b.mlir:1", 1)]
    assert [row[:2] for row in rows(proved(tmp_path))] == expected


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (f"\n{PDL.replace('(%x, %x', '(%x, %y')}", "a.mlir", r"a\.mlir:5: .*undeclared"),
        (PDL.rstrip("}\n"), "a.mlir", r"a\.mlir:\d+: "),
        (PDLL.replace("with x", "with y"), "a.pdll", r"a\.pdll:2:\d+: undefined reference"),
        ("func.func private @f()", "a.mlir", "has no PDL or PDLL pattern"),
        ("", "a.pdll", "has no PDL or PDLL pattern"),
        (
            PDLL.replace("x) with", 'x) {a = attr<"#arith.overflow<nsw>">} with'),
            "a.pdll",
            r"a\.pdll:2: mlir-pdll cannot read the literal #arith\.overflow<nsw>",
        ),
    ],
)
def test_a_bad_file_gets_one_message(proved, save, text, name, message):
    with pytest.raises(FoldcheckError, match=message):
        proved(save(text, name))


def test_with_no_tools_only_the_generic_form_is_read(save, monkeypatch):
    generic = (HERE / "right.mlir").read_text().rpartition("// -----")[2]
    generic = generic.replace('"pdl.types"()', '"pdl.types"() <{constantTypes = [i4]}>')
    monkeypatch.setenv("PATH", "")
    assert foldcheck.prove_files(save(generic), out=None).results[0].reason == "proved at i4"
    for text, name, tool in (PDL, "a.mlir", "mlir-opt"), (PDLL, "a.pdll", "mlir-pdll"):
        with pytest.raises(FoldcheckError, match=f"needs {tool} on PATH"):
            foldcheck.prove_files(save(text, name), out=None)


def test_a_rule_that_never_applies_fails_the_run(proved, save):
    text = PDL.replace("@idempotent", "@forgetful").replace(" -> (%t : !pdl.type)", "")
    report = proved(save(PDL + text.replace("%x = operand", "%x = operand : %t")))
    assert [row.verdict for row in report.results] == ["proved", "rejected"]
    assert "it gives arith.ori 0 results, and that has 1" in report.results[1].reason
    assert report.exit_status == 3
    assert "there is no proof of 1 rule: forgetful" in str(report)


def test_a_rewrite_in_cpp_is_named(proved, save):
    text = PDL[: PDL.index("  rewrite")] + '  rewrite %root with "transform.dialect"\n}'
    (row,) = proved(save(text)).results
    assert (row.verdict, row.blocker) == ("unsupported", "the native rewrite transform.dialect")


def test_a_rule_that_the_budget_does_not_reach_is_not_proved(proved, save):
    report = proved(save(PDL), budget=1e-9)
    assert (report.results[0].reason, report.exit_status) == ("the budget ran out", 3)


def test_assumptions_narrow_the_inputs(proved, save):
    text = (HERE / "wrong.mlir").read_text().split("\n\n")[2]
    assert proved(save(text), assume="no-poison").passed


def test_workers_give_each_rule_its_row(proved, save, monkeypatch):
    monkeypatch.setattr("foldcheck.campaign.workers.local._SECONDS_BEFORE_POOL", -1)
    report = proved(save(PDL * 9 + PDL.replace("arith.ori", "arith.xori")), jobs=2)
    assert [row.verdict for row in report.results] == ["proved"] * 9 + ["wrong"]
    assert [finding.culprit for finding in report.findings] == ["idempotent"]


def test_the_command_line(pdll, save, tmp_path):
    path = save(PDL.replace("arith.ori", "arith.xori"))
    command = [sys.executable, "-m", "foldcheck", "prove", path, "--json", "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    document = json.loads(done.stdout)
    assert (done.returncode, document["counts"]) == (1, {"wrong": 1})
    assert document["findings"][0]["culprit"] == "idempotent"
    assert os.path.exists(document["findings"][0]["file"])
