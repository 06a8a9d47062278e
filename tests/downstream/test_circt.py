"""The example runs in a process of its own, since it declares `comb` and `hw` for all of one."""

import json
import subprocess
import sys

MUX = """hw.module @f(in %c: i1, in %x: i1, out r: i1) {
  %z = hw.constant false
  %0 = comb.mux %c, %x, %z : i1
  hw.output %0 : i1
}"""


def report(*words):
    command = [sys.executable, "-m", "foldcheck", *map(str, words), "--jobs=1", "--json"]
    return json.loads(subprocess.run(command, capture_output=True, text=True).stdout)


def test_all_of_comb_is_searched_with_no_finding(circt, examples):
    found = report(
        "fuzz", examples / "circt_comb.py", "--engine", circt, "--programs=400", "--seed=1"
    )
    assert len(found["ops"]) == 21
    assert found["counts"]["proved"] > 200
    assert found["counts"].keys() <= {"proved", "unchanged", "tested"}


def test_a_mux_becomes_an_and_and_a_wrong_meaning_shows(circt, examples, save):
    right = (examples / "circt_comb.py").read_text()
    for text, verdict in (right, "proved"), (right.replace("(high, low)", "(low, high)"), "wrong"):
        found = report("check", save(MUX), "--engine", circt, "--dialect", save(text, "comb.py"))
        assert [row["verdict"] for row in found["results"]] == [verdict]
