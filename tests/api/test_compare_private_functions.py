"""`compare` on private functions, which a pass may fit to the calls that they get."""

import subprocess

import pytest

HELPER = """
func.func private @helper(%x: i32, %y: i32) -> i32 {
  %r = arith.muli %x, %y : i32
  return %r : i32
}
"""
CALLER = """
func.func {visibility} @{name}(%x: i32) -> i32 {{
  %c = arith.constant {factor} : i32
  %r = func.call @helper(%x, %c) : (i32, i32) -> i32
  return %r : i32
}}
"""
MAIN = CALLER.format(visibility="", name="main", factor=3)
DEAD = CALLER.format(visibility="private", name="dead", factor=5)
GIVER = """
func.func @giver() -> ((i32, i32) -> i32) {
  %f = func.constant @helper : (i32, i32) -> i32
  return %f : (i32, i32) -> i32
}
"""


@pytest.fixture
def verdicts(compared_files):
    return lambda *texts: {row.name: row.verdict for row in compared_files(*texts)}


def test_constants_may_be_carried_into_a_private_function(verdicts):
    text = HELPER + MAIN + DEAD
    after = subprocess.check_output(["mlir-opt-22", "--sccp"], input=text, text=True, timeout=60)
    assert verdicts(text, after) == {
        "helper": "unsupported",
        "main": "proved",
        "dead": "unsupported",
    }


def test_a_fault_in_a_private_function_shows_in_its_caller(verdicts):
    text = HELPER + MAIN
    assert verdicts(text, text.replace("muli", "addi"))["main"] == "wrong"


@pytest.mark.parametrize("others", ["", DEAD, MAIN + GIVER], ids=["alone", "dead", "passed on"])
def test_a_private_function_with_no_known_calls_is_judged_on_all_arguments(verdicts, others):
    text = HELPER + others
    assert verdicts(text, text.replace("muli", "addi"))["helper"] == "wrong"
