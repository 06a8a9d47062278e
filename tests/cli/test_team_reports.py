"""What a CI job reads: `--min-judged`, JUnit, SARIF, and the merged report of shards."""

import json
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from campaign.samples import ADD_ZERO, AND_ONE, chain_text

FAULTY = ("--engine", "embedded:and-one")
SEARCH = ("fuzz", "arith.andi", *FAULTY, "--seed", "1", "--programs", "400", "--json")
ODD = 'a <b> & "c" #1 \x1b[2J %20.mlir'


def test_min_judged(run):
    Path("after.mlir").write_text(chain_text("i32", name="same") + chain_text("i8", name="low_bit"))
    words = ("compare", "case.mlir", "after.mlir", "--json")
    assert json.loads(run(*words)[1])["counts"] == {"proved": 1, "unsupported": 1}
    assert run(*words, "--min-judged", "50%")[0] == 0
    status, out, _ = run(*words, "--min-judged", "0.6")
    assert status == 3 and "under 60%" in json.loads(out)["shortfall"]
    assert run(*words, "--min-judged", "60")[0] == 2


def test_junit_has_a_test_for_each_function(run):
    Path(ODD).write_text(ADD_ZERO + AND_ONE.replace("low_bit", "]]><x>\\01"))
    assert run("check", ODD, *FAULTY, "--junit", "out/j.xml")[0] == 1
    (suite,) = ElementTree.parse("out/j.xml").getroot()
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "0"]
    (failed,) = [case for case in suite.iter("testcase") if len(case)]
    assert failed.get("name").startswith("@]]><x>") and "\\x1b[2J" in failed.get("classname")
    assert failed[0].get("type") == "wrong" and "arith.andi" in failed[0].text


def test_a_run_that_checked_nothing_is_an_error_in_both(run):
    Path("empty.mlir").write_text("")
    assert run("check", "empty.mlir", "--junit", "j.xml", "--sarif", "s.json")[0] == 3
    assert ElementTree.parse("j.xml").find("testsuite").get("errors") == "1"
    (invocation,) = json.loads(Path("s.json").read_text())["runs"][0]["invocations"]
    assert not invocation["executionSuccessful"]


def test_sarif_has_each_finding_at_its_function(run):
    Path(ODD).write_text(ADD_ZERO + AND_ONE.replace("low_bit", "[a](b){0}"))
    run("check", ODD, *FAULTY, "--sarif", "s.json", "--waive", "arith.andi=soon")
    (result,) = json.loads(Path("s.json").read_text())["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert unquote(place["artifactLocation"]["uri"]) == ODD
    assert place["region"]["startLine"] == ADD_ZERO.count("\n") + 1
    assert result["suppressions"][0]["justification"] == "soon"
    assert "\\[a\\](b){{0}}" in result["message"]["text"]


def test_a_generated_finding_stands_in_its_saved_file(run):
    (finding,) = json.loads(run(*SEARCH, "--sarif", "s.json")[1])["findings"]
    (result,) = json.loads(Path("s.json").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == finding["file"]


@pytest.fixture
def shards(run):
    for n in (1, 2):
        Path(f"{n}.json").write_text(run(*SEARCH, "--shard", f"{n}/2")[1])
    return [json.loads(Path(f"{n}.json").read_text()) for n in (1, 2)]


def test_merge_joins_counts_and_causes(run, shards):
    status, out, _ = run("merge", "1.json", "2.json", "1.json", "--json", "--out", "all")
    merged = json.loads(out)
    assert status == 1 and sum(merged["counts"].values()) == 400
    (finding,) = merged["findings"]
    assert finding["count"] == sum(shard["findings"][0]["count"] for shard in shards)
    assert run("replay", "all")[0] == 1
    Path("all.json").write_text(out)
    again = json.loads(run("merge", "all.json", "--json")[1])
    assert all(again[key] == merged[key] for key in ("counts", "ops", "patterns", "findings"))

    assert run("merge", "1.json", "2.json", "--known", "all")[0] == 0
    status, out, _ = run("merge", "1.json", "--known", "all")
    assert status == 3 and "such as 2/2" in out


def test_a_part_that_did_not_do_its_work_fails_the_whole(run):
    Path("empty.mlir").write_text("")
    for name in ("empty", "case"):
        Path(f"{name}.json").write_text(run("check", f"{name}.mlir", "--json")[1])
    assert run("merge", "case.json")[0] == 0
    assert run("merge", "case.json", "empty.json")[0] == 3


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": 2, "counts": {}}', '{"format": 1, "counts": 3}']
)
def test_what_is_no_report_gets_one_message(run, text):
    Path("a.json").write_text(text)
    status, out, err = run("merge", "a.json")
    assert (status, out) == (2, "") and "a.json" in err and err.count("\n") == 1
