"""A cause is its culprit, with what the fault needs, and stays so while the finding shrinks."""

import json
import re
from pathlib import Path

import pytest

import foldcheck
from foldcheck.findings import saved
from foldcheck.report.document import json_text

ROUND_TRIP = """func.func @f(%x: index) -> index {
  %a = arith.index_cast %x : index to i8
  %r = arith.index_cast %a : i8 to index
  return %r : index
}"""
NO_DIMENSIONS = """func.func @f(%v: vector<2xi8>, %s: vector<2xi8>) -> vector<2xi8> {
  %r = vector.multi_reduction <add>, %v, %s [] : vector<2xi8> to vector<2xi8>
  return %r : vector<2xi8>
}"""
MASKED_UNIT = """func.func @f(%v: vector<2x1xi8>, %s: vector<2xi8>, %m: vector<2x1xi1>)
    -> vector<2xi8> {
  %r = vector.mask %m { vector.multi_reduction <add>, %v, %s [1] : vector<2x1xi8> to vector<2xi8> }
    : vector<2x1xi1> -> vector<2xi8>
  return %r : vector<2xi8>
}"""
SCALABLE_UNIT = """func.func @f(%v: vector<2x[1]xi8>, %s: vector<2xi8>) -> vector<2xi8> {
  %r = vector.multi_reduction <add>, %v, %s [1] : vector<2x[1]xi8> to vector<2xi8>
  return %r : vector<2xi8>
}"""
CHAIN_WITH_FLAGS = """func.func @f(%x: i8) -> i4 {
  %a = arith.trunci %x : i8 to i6
  %r = arith.trunci %a overflow<nuw> : i6 to i4
  %n = arith.subi %r, %r : i4
  %s = arith.ori %r, %n : i4
  return %s : i4
}"""
FAR_READ = """func.func @f(%t: tensor<4xi8>, %x: i8) -> vector<2xi8> {
  %far = arith.constant 9223372036854775807 : index
  %r = vector.transfer_read %t[%far], %x : tensor<4xi8>, vector<2xi8>
  return %r : vector<2xi8>
}"""
NESTED_IF = """func.func @f(%p: i1, %q: i1, %m: memref<i8>, %x: i8) {
  scf.if %p { scf.if %q { memref.store %x, %m[] : memref<i8> } }
  return
}"""
CEILING = """func.func @f(%x: f64) -> f64 {
  %a = math.absf %x : f64
  %r = math.ceil %a : f64
  return %r : f64
}"""


@pytest.fixture
def checked(opt22, save):
    def findings(*texts, **options):
        source = save("\n// -----\n".join(texts))
        return foldcheck.check(source, **{"engine": opt22, "jobs": 1, "out": None, **options})

    return findings


@pytest.mark.parametrize(
    ("text", "culprit", "needs"),
    [
        (ROUND_TRIP, "IndexCastOfIndexCast", []),
        (NO_DIMENSIONS, "vector.multi_reduction fold", []),
        (MASKED_UNIT, "ElideUnitDimsInMultiDimReduction", []),
        (CHAIN_WITH_FLAGS, "arith.trunci fold", []),
        (FAR_READ, "vector.transfer_read fold", ["extreme index"]),
        (NESTED_IF, "CombineNestedIfs", ["poison"]),
    ],
    ids=["pattern", "folder", "beside a folder's bug", "among right folds", "index", "poison"],
)
def test_a_finding_names_its_culprit_and_its_needs(checked, tmp_path, text, culprit, needs):
    report = checked(text, out=tmp_path / "found")
    (row,) = json.loads(json_text(report))["findings"]
    assert (row["culprit"], row["needs"]) == (culprit, needs)
    again = saved.load(report.findings[0].file)
    assert (again.culprit, again.needs, again.cause) == (culprit, needs, report.findings[0].cause)


def test_two_bugs_of_one_pattern_stay_apart(checked):
    findings = checked(MASKED_UNIT, SCALABLE_UNIT, NO_DIMENSIONS).findings
    assert sorted((finding.culprit, finding.needs) for finding in findings) == [
        ("ElideUnitDimsInMultiDimReduction", []),
        ("ElideUnitDimsInMultiDimReduction", ["scalable vector"]),
        ("vector.multi_reduction fold", []),
    ]


def test_one_bug_of_a_pattern_is_one_finding_in_any_shape(checked):
    on_vectors = re.sub(r"\b(index|i8)\b", r"vector<3x\1>", ROUND_TRIP)
    (finding,) = checked(ROUND_TRIP, on_vectors, ROUND_TRIP.replace("i8", "i1")).findings
    assert finding.count == 3


def test_a_pass_keeps_the_symptom_that_it_was_caught_with(checked):
    (finding,) = checked(CEILING, pipeline="--math-expand-ops").findings
    assert (finding.culprit, finding.trial.symptom) == ("math-expand-ops", "poison")


def test_a_folder_s_bug_is_not_charged_to_the_pass(checked):
    (finding,) = checked(NO_DIMENSIONS, pipeline="--fold-memref-alias-ops").findings
    assert finding.culprit == "vector.multi_reduction fold"


@pytest.mark.parametrize(
    "line", ["", "// note: the first wrong step is by the pattern IndexCastOfIndexCast\n"]
)
def test_a_finding_that_was_saved_with_no_culprit_is_still_known(checked, tmp_path, line):
    (finding,) = checked(ROUND_TRIP, out=tmp_path / "known").findings
    text, count = re.subn("// culprit: .*\n", line, finding.file.read_text())
    finding.file.write_text(text)
    report = checked(ROUND_TRIP, known=tmp_path / "known")
    assert count == 1 and report.passed and len(report.known) == 1


def test_a_release_that_names_no_pattern_knows_the_finding_too(checked, tool, tmp_path):
    checked(ROUND_TRIP, out=tmp_path / "known")
    report = checked(ROUND_TRIP, known=tmp_path / "known", engine=tool("mlir-opt-16"))
    assert report.passed and len(report.known) == 1


def test_the_pass_that_first_goes_wrong_is_named(checked):
    (finding,) = checked(CEILING, pipeline="--cse --math-expand-ops --sccp").findings
    assert finding.culprit == "math-expand-ops"


@pytest.mark.parametrize(
    ("name", "culprit"),
    [
        ("arith-cmpf-always-of-cast", "CmpFIntToFPConst"),
        ("arith-addui-extended-poison", "arith.addui_extended fold"),
        ("shape-of-static-tensor", "ShapeOfOpToConstShapeOp"),
    ],
)
def test_a_crash_names_its_pattern_or_its_folder(opt22, name, culprit):
    saved_bug = Path(__file__).parents[1] / "known_bugs" / f"{name}.mlir"
    assert [f.culprit for f in foldcheck.replay(saved_bug, engine=opt22).findings] == [culprit]


def test_a_finding_ends_as_a_maintainer_would_write_it(checked):
    tiny = """func.func @f(%unused: f32, %x: i2) -> i2 {
      %one = arith.constant 1 : i2
      %a = arith.addi %x, %one overflow<nsw> : i2
      %b = arith.addi %a, %one overflow<nsw> : i2
      return %b : i2
    }"""
    (finding,) = checked(tiny).findings
    assert (str(finding.before.type), finding.needs) == ("(i8) -> i8", [])
