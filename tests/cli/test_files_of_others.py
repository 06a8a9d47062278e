"""Files as other people write them: ordinary tests, odd names, and a stranger's findings."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from campaign.samples import AND_ONE

import foldcheck
from foldcheck.cli import main

FAULTY = "embedded:and-one"
CLEAN = """func.func @f(%x: tensor<2xi8>) -> tensor<2xi8> {
  %c = arith.constant dense<1> : tensor<2xi8>
  %r = arith.andi %x, %c : tensor<2xi8>
  return %r : tensor<2xi8>
}
"""
BLOB = '{-# dialect_resources: { builtin: { ones: "0x010000000101" } } #-}'
SPELLINGS = {
    "windows": lambda: "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
    "non-ascii": lambda: "// größer 日本語\n" + CLEAN.replace("@f", '@"süm"'),
    "locations": lambda: CLEAN.replace("i8>\n", "i8> loc(#at)\n") + '#at = loc("a b.c":1:2)',
    "aliases": lambda: (
        "!t = tensor<2xi8>\n#one = dense<1> : !t\n"
        + CLEAN.replace("tensor<2xi8>", "!t").replace("dense<1> : !t", "#one")
    ),
    "hex": lambda: CLEAN.replace("dense<1>", 'dense<"0x0101">'),
    "resource": lambda: CLEAN.replace("dense<1>", "dense_resource<ones>") + BLOB,
    "bytecode": lambda: subprocess.check_output(
        ["mlir-opt-22", "--emit-bytecode"], input=CLEAN.encode()
    ),
}


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FOLDCHECK_ENGINE", raising=False)


def checked(content, name="case.mlir"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return foldcheck.check(name, engine=FAULTY, out="out")


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_another_spelling_gives_the_same_finding(spelling, opt22):
    (clean,) = checked(CLEAN, "clean.mlir").findings
    (other,) = checked(SPELLINGS[spelling](), "-an other.mlir").findings
    assert (other.cause, other.counterexample) == (clean.cause, clean.counterexample)


def test_an_empty_file_says_that_there_was_nothing_to_judge():
    assert "nothing to judge" in str(checked(""))


def test_a_printed_command_means_to_a_shell_what_it_says(capsys):
    Path("case.mlir").write_text(AND_ONE)
    folder = "-$(touch ran) `touch ran`; it's *"
    assert main(["check", "case.mlir", f"--engine={FAULTY}", f"--out={folder}"]) == 1
    (command,) = re.findall("foldcheck replay .*", capsys.readouterr().out)
    done = subprocess.run(f"{sys.executable} -m {command}", shell=True, capture_output=True)
    assert (done.returncode, done.stdout[:17]) == (1, b"wrong: arith.andi")
    assert sorted(os.listdir()) == [folder, "case.mlir"]


def a_finding_with(**fields):
    file = checked(AND_ONE).findings[0].file
    text = file.read_text()
    for key, value in fields.items():
        text = re.sub(f"// {key}: .*\n", "", text).replace("// kind", f"// {key}: {value}\n// kind")
    file.write_text(text)
    return file


@pytest.mark.parametrize(
    "engine",
    ["theirs.py:Engine", "theirs:Engine", "embedded:theirs.py", "xdsl:theirs", "theirs.py"],
)
def test_replay_loads_no_python_that_a_finding_names(engine):
    Path("theirs.py").write_text("open('ran', 'w')")
    with pytest.raises(foldcheck.FoldcheckError):
        foldcheck.replay(a_finding_with(engine=engine))
    assert not Path("ran").exists()


def test_replay_ignores_the_dialects_and_files_that_a_finding_names():
    Path("theirs.py").write_text("open('ran', 'w')")
    file = a_finding_with(dialect="theirs.py", out="ran", file="ran", rule="../ran")
    foldcheck.replay(file, out="again")
    assert sorted(os.listdir()) == ["again", "case.mlir", "out", "theirs.py"]


def test_replay_runs_no_program_through_xdsl():
    pytest.importorskip("xdsl")
    file = a_finding_with(engine="xdsl", pipeline="--mlir-opt=executable=true")
    with pytest.raises(foldcheck.FoldcheckError, match="--pipeline"):
        foldcheck.replay(file)


@pytest.mark.parametrize(
    "field",
    ["engine", "version", "pipeline", "lowering", "index-width", "release", "rule", "syntax"],
)
@pytest.mark.parametrize("value", ["'\\u{1b}[2J\\u{0}\\u{d800}", "-1", "3", "9" * 12])
def test_any_value_in_a_finding_gives_a_verdict_or_one_plain_line(field, value, capsys):
    status = main(["replay", str(a_finding_with(**{field: value})), "--out=again"])
    out, err = capsys.readouterr()
    assert err.count("\n") == (status == 2)
    assert (out + err).replace("\n", "").isprintable()
    assert "report these as bugs" not in out
