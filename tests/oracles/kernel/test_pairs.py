"""Pairs that each show one way in which a model of programs can fall short. Model-labelled."""

import json
import os
import re
import subprocess
import sys
from itertools import accumulate, pairwise
from pathlib import Path

import pytest
from large_programs import sides

import foldcheck

PAIRS = Path(__file__).with_name("pairs")
NEAR_MISSES = sorted(PAIRS.with_name("near_misses").glob("*.txt"))
EXPECTED = {
    "no proof": lambda verdicts: not verdicts <= {"proved", "unchanged"},
    "no finding": lambda verdicts: verdicts <= {"proved", "tested", "unchanged", "unsupported"},
    "proved": lambda verdicts: verdicts == {"proved"},
    "wrong": lambda verdicts: "wrong" in verdicts,
    "judged": lambda verdicts: verdicts <= {"proved", "tested", "unchanged"},
}


def arguments_for(path, folder):
    text = path.read_text()
    files = [folder / f"{side}.mlir" for side in ("before", "after")]
    for side, part in zip(files, text.split("// becomes\n"), strict=True):
        side.write_text(part)
    stated = dict(re.findall(r"^// (\w+): (.*)$", text, re.MULTILINE))
    options = json.loads(stated.get("options", '["--engine", "mlir-opt-22"]'))
    if "xdsl" in options:
        pytest.importorskip("xdsl")
    return stated["expect"], ["compare", *map(str, files), *options, "--json", "--out", str(folder)]


@pytest.mark.parametrize("path", sorted(PAIRS.glob("*.mlir")), ids=lambda path: path.stem)
def test_a_pair_gets_what_it_expects(opt22, tmp_path, capsys, path):
    from foldcheck.cli import main

    expected, arguments = arguments_for(path, tmp_path)
    main(arguments)
    report = json.loads(capsys.readouterr().out)
    verdicts = {row["verdict"] for row in report["results"]}
    assert verdicts and "rejected" not in verdicts
    assert EXPECTED[expected](verdicts), report["results"]
    assert not any(row.get("lost") for row in report["results"])


def near_misses(path):
    """Each starts with `// name: expectation`, and `[[old|new]]` marks where its sides differ.

    A line `// assume: NAME ...` gives its assumptions.
    """
    for part in path.read_text().strip().split("\n\n"):
        yield *re.match(r"// (\S+): (.*)", part).groups(), part


def judged_together(texts, assume, folder):
    """The row of each text's `@f`, or else its first, from one run of `compare`."""
    files = [folder / "before.mlir", folder / "after.mlir"]
    columns = [*zip(*map(sides, texts), strict=True)]
    for file, column in zip(files, columns, strict=True):
        file.write_text("\n// -----\n".join(column))
    report = foldcheck.compare(*files, engine="mlir-opt-22", assume=assume, out=None, jobs=1)
    ends = [0, *accumulate(text.count("\n") + 2 for text in columns[0])]
    for start, end in pairwise(ends):
        rows = [row for row in report.results if start <= row.line < end]
        yield next((row for row in rows if row.name.split("@")[-1] == "f"), rows[0])


@pytest.mark.parametrize("path", NEAR_MISSES, ids=lambda path: path.stem)
def test_each_near_miss_gets_what_it_expects(opt22, tmp_path, path):
    groups, misjudged = {}, {}
    for case in near_misses(path):
        assume = " ".join(re.findall(r"^// assume: (.*)", case[2], re.MULTILINE)).split()
        groups.setdefault(tuple(assume), []).append(case)
    for assume, cases in groups.items():
        rows = judged_together([text for _, _, text in cases], assume, tmp_path)
        for (name, expected, _), row in zip(cases, rows, strict=True):
            is_judged = row.verdict != "rejected" and "internal error" not in str(row.reason)
            if not (is_judged and EXPECTED[expected]({str(row.verdict)})):
                misjudged[name] = row
    assert not misjudged


def test_the_output_of_one_section_does_not_answer_for_another(opt22, tmp_path):
    texts = [
        f"func.func @f() -> i8 {{\n%c = arith.constant [[{old}|{new}]] : i8\nreturn %c : i8 }}"
        for old, new in ((1, 2), (2, 3), (4, 5))
    ]
    assert [row.verdict for row in judged_together(texts, (), tmp_path)] == ["wrong"] * 3


def test_the_buffers_of_two_calls_never_share_a_name(opt22, tmp_path):
    buffer, scalars = "memref<4xi32>", 1024
    files = [tmp_path / f"{name}.mlir" for name in ("second", "first")]
    for side in files:
        side.write_text(f"""
            func.func private @wide({"i32, " * scalars}{buffer})
            func.func private @narrow({buffer})
            func.func @f(%a: i32) {{
              %first = memref.alloc() : {buffer}
              %second = memref.alloc() : {buffer}
              call @wide({"%a, " * scalars}%first) : ({"i32, " * scalars}{buffer}) -> ()
              call @narrow(%{side.stem}) : ({buffer}) -> ()
              return
            }}""")
    (row,) = foldcheck.compare(*files, engine="mlir-opt-22", out=None, jobs=1).results
    assert row.verdict in ("tested", "wrong"), row


@pytest.mark.parametrize("name", ["lowered-globals-collide", "parallel-index-becomes-ticket"])
def test_a_pair_gets_the_same_answer_in_every_process(opt22, tmp_path, name):
    _, arguments = arguments_for(PAIRS / f"{name}.mlir", tmp_path)
    answers = set()
    for seed in range(4):
        environment = os.environ | {"PYTHONHASHSEED": str(seed)}
        command = [sys.executable, "-m", "foldcheck", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        (finding,) = json.loads(done.stdout)["findings"]
        answers.add(json.dumps([finding[key] for key in ("kind", "inputs", "expected", "actual")]))
    assert len(answers) == 1


def test_a_proof_at_a_lowered_width_names_it(opt22, tmp_path):
    bodies = {
        "before": "%y = arith.index_cast %x : index to i64",
        "after": """%t = builtin.unrealized_conversion_cast %x : index to i32
                    %y = arith.extsi %t : i32 to i64""",
    }
    for name, body in bodies.items():
        (tmp_path / name).write_text(f"func.func @f(%x: index) -> i64 {{ {body} return %y : i64 }}")
    files = [tmp_path / name for name in bodies]
    (row,) = foldcheck.compare(*files, engine="mlir-opt-22", out=None, jobs=1).results
    assert (row.verdict, row.reason) == ("proved", "with an index of 32 bits")
