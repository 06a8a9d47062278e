"""`--assume` narrows what the caller gives, and nothing else."""

import json

import pytest

import foldcheck
from foldcheck.errors import FoldcheckError
from foldcheck.report.document import json_text

M = "memref<4xi8>"
GLOBAL = f"memref.global @g : {M}\n"
GET = f"%g = memref.get_global @g : {M}\n"


def forwarding(stored, other, returned, head="func.func @f", start=""):
    """Stores %x and then %y, and returns either %x or what was loaded from its place."""
    return f"""{head}(%a: {M}, %b: {M}, %x: i8, %y: i8) -> i8 {{
      {start}affine.store %x, {stored}[0] : {M}
      affine.store %y, {other}[0] : {M}
      %v = affine.load {stored}[0] : {M}
      return {returned} : i8
    }}
    """


def scalar(type, *bodies):
    return [f"func.func @f(%x: {type}) -> {type} {{\n{b}\nreturn %r : {type} }}" for b in bodies]


def loading(body):
    return f"""func.func @f(%a: {M}) -> i8 {{
      %x = affine.load %a[0] : {M}
      {body}
      return %r : i8 }}"""


ZEROS = "%r = arith.constant 0 : i8", "%z = arith.constant 0 : i8\n%r = arith.muli %x, %z : i8"
NARROWED = "%n = arith.index_cast %x : index to i32\n%r = arith.index_cast %n : i32 to index"
UNKNOWN = '%u = "my.op"(%x) : (i8) -> i8\n'
DOUBLE = "%r = arith.addi %x, %x : i8"
CASES = [
    ("distinct-arguments", [forwarding("%a", "%b", r) for r in ("%v", "%x")]),
    ("distinct-arguments", [GLOBAL + forwarding("%a", "%g", r, start=GET) for r in ("%v", "%x")]),
    ("no-poison", scalar("i8", *ZEROS)),
    ("no-poison", [*map(loading, ZEROS)]),
    ("small-indices", scalar("index", "%r = arith.andi %x, %x : index", NARROWED)),
    ("pure-unknown-ops", scalar("i8", UNKNOWN + DOUBLE, DOUBLE)),
]


@pytest.fixture
def compare(opt22, save):
    def run(before, after, out=None, **options):
        paths = save(before, "before.mlir"), save(after, "after.mlir")
        return foldcheck.compare(*paths, out=out, jobs=1, **options)

    return run


@pytest.mark.parametrize(("name", "pair"), CASES)
def test_only_its_own_assumption_makes_a_pair_right(compare, name, pair):
    others = {other for other, _ in CASES} - {name}
    assert compare(*pair, assume=others).counts == {"wrong": 1}
    report = compare(*pair, assume=name)
    assert report.counts == {"proved": 1}
    assert f"assuming {name}" in str(report)
    assert json.loads(json_text(report))["assumptions"] == [name]


def test_a_callee_may_still_be_given_one_buffer_twice(compare):
    caller = f"""func.func @caller(%a: {M}, %x: i8, %y: i8) -> i8 {{
      %r = call @f(%a, %a, %x, %y) : ({M}, {M}, i8, i8) -> i8
      return %r : i8 }}"""
    pair = [forwarding("%a", "%b", r) + caller for r in ("%v", "%x")]
    rows = compare(*pair, assume="distinct-arguments").results
    assert {row.name: row.verdict for row in rows} == {"f": "proved", "caller": "wrong"}


def test_a_call_may_still_give_poison(compare):
    call = "%y = call @g() : () -> i8\n"
    pair = scalar("i8", *(call + body.replace("%x", "%y") for body in ZEROS))
    report = compare(*(f"func.func private @g() -> i8\n{x}" for x in pair), assume="no-poison")
    assert report.counts == {"wrong": 1}


def test_a_pure_op_that_both_sides_have_is_no_difference(compare):
    pair = scalar("i8", *(f"{UNKNOWN}%r = arith.{op} %u, %u : i8" for op in ("andi", "ori")))
    assert compare(*pair, assume="pure-unknown-ops").counts == {"proved": 1}


def test_a_finding_replays_under_what_it_assumed(compare, tmp_path):
    pair = [forwarding("%a", "%b", r) for r in ("%v", "%y")]
    (finding,) = compare(*pair, assume="distinct-arguments", out=tmp_path / "out").findings
    assert foldcheck.replay(finding.file).findings[0].assumptions == {"distinct-arguments"}

    (finding,) = compare(*CASES[0][1], out=tmp_path / "other").findings
    assert foldcheck.replay(finding.file).counts == {"wrong": 1}
    text = finding.file.read_text().replace("// kind", "// assume: distinct-arguments\n// kind")
    finding.file.write_text(text)
    assert foldcheck.replay(finding.file).counts == {"proved": 1}


def test_a_misspelt_name_is_refused():
    with pytest.raises(FoldcheckError, match="did you mean no-poison"):
        foldcheck.fuzz("arith.addi", assume="no-poisen")
