"""What a user sees of an engine that is unsteady, or whose messages are not plain text."""

import json

import pytest
from engines.samples import binary

import foldcheck
from foldcheck.cli import main
from foldcheck.findings import saved

# Only a run with passes is wrong: foldcheck also starts the engine to read and to print.
WRONGLY = (
    "[[ $* == *canonicalize* ]] && has xori && {} && {{ real | sed s/xori/ori/; exit; }}; real"
)


@pytest.fixture
def case(tmp_path):
    (tmp_path / "case.mlir").write_text(str(binary("xori", 5)))
    return tmp_path / "case.mlir"


def test_a_wrong_answer_that_never_comes_again_is_still_saved(wrapped, case, tmp_path):
    engine = wrapped(WRONGLY.format(f"mkdir {tmp_path}/once 2>/dev/null"))
    report = foldcheck.check(case, engine=engine, out=tmp_path / "out")
    assert report.counts == {"wrong": 1}
    (finding,) = map(saved.load, (tmp_path / "out").iterdir())
    assert "arith.xori" in str(finding.before) and "arith.ori" in str(finding.after)
    assert foldcheck.replay(finding.file, engine=engine).passed


def test_an_engine_that_is_wrong_every_other_time_gives_only_true_findings(wrapped, case, tmp_path):
    toggle = f"{{ mkdir {tmp_path}/odd 2>/dev/null || ! rmdir {tmp_path}/odd; }}"
    report = foldcheck.check(case, engine=wrapped(WRONGLY.format(toggle)), out=tmp_path / "out")
    (finding,) = report.findings
    for name, side in (("before", finding.before), ("after", finding.after)):
        (tmp_path / name).write_text(str(side))
    assert foldcheck.compare(tmp_path / "before", tmp_path / "after", out=None).counts == {
        "wrong": 1
    }


def test_an_engine_s_message_stays_text(wrapped, case, tmp_path, capsys):
    message = r"LLVM ERROR: <script>\033]0;title\007\r// RUN: x ../../up $(x)\302\233"
    engine = wrapped(f"has xori && {{ printf '{message}\\n' >&2; exit 1; }}; real")
    out, page = tmp_path / "out", tmp_path / "page.html"
    words = ["check", str(case), f"--engine={engine}", f"--out={out}", f"--html={page}"]
    assert main(words) == 1
    terminal = capsys.readouterr().out
    main([*words, "--json"])
    document = capsys.readouterr().out
    (file,) = out.iterdir()
    for text in (terminal, document, page.read_text(), file.read_text()):
        assert "script" in text
        assert text.replace("\n", "").isprintable()
    assert "<script" not in page.read_text()
    assert file.read_text().count("RUN:") == 1
    assert saved.load(file).reason == json.loads(document)["findings"][0]["reason"]
