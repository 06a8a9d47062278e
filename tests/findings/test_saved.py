import cProfile
import pstats
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from campaign.samples import AND_ONE, chain_text

import foldcheck
from foldcheck.errors import FoldcheckError
from foldcheck.findings import saved

FORMAT_1 = Path(__file__).parent / "format-1.txt"


@pytest.fixture
def finding(tmp_path):
    (tmp_path / "case.mlir").write_text(AND_ONE)
    report = foldcheck.check(
        tmp_path / "case.mlir", engine="embedded:and-one", out=tmp_path / "out"
    )
    return report.findings[0]


def edited(finding, old, new):
    text = finding.file.read_text()
    assert old in text
    finding.file.write_text(text.replace(old, new))
    return finding.file


def test_a_file_of_format_1_still_opens_whole_and_replays():
    finding = saved.load(FORMAT_1)
    assert (finding.kind, finding.engine, finding.ops) == (
        "wrong",
        "embedded:and-one",
        ["arith.andi"],
    )
    assert all(finding.counterexample[:3]) and finding.after
    assert foldcheck.replay(FORMAT_1).findings[0].cause == finding.cause
    assert foldcheck.replay(FORMAT_1, engine="embedded").passed


def test_any_text_comes_back_and_none_is_obeyed(finding, tmp_path):
    note = "a\nb\x1b[2J \\u{41} RUN: rm x // ----- expected-error é"
    path = saved.save(replace(finding, notes=[note]), tmp_path)
    assert saved.load(path).notes == [note]
    text = path.read_text()
    assert text.count("RUN:") == 1
    assert not any(word in text for word in ("\x1b", "// -----", "expected-error"))


def test_a_file_saved_on_windows_gives_the_same_finding(finding):
    finding.file.write_bytes(b"\xef\xbb\xbf" + finding.file.read_bytes().replace(b"\n", b"\r\n"))
    loaded = saved.load(finding.file)
    assert (loaded.cause, loaded.counterexample) == (finding.cause, finding.counterexample)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 1", "format: 2", "upgrade foldcheck"),
        ("foldcheck-format", "other", "not a saved finding"),
        ("kind: wrong", "kind: odd", "damaged"),
        ('\n"func.func"', '\n"func.func', "damaged"),
    ],
)
def test_a_bad_file_gets_one_message(finding, old, new, message):
    with pytest.raises(FoldcheckError, match=message):
        foldcheck.replay(edited(finding, old, new))


def test_replay_runs_no_binary_that_a_finding_names(finding, tmp_path):
    binary = tmp_path / "their-opt"
    binary.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    binary.chmod(0o755)
    with pytest.raises(FoldcheckError, match="--engine"):
        foldcheck.replay(edited(finding, "engine: embedded:and-one", f"engine: {binary}"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("flag", ["--load-pass-plugin", "--log-actions-to"])
def test_replay_passes_on_no_path_that_a_finding_names(finding, tmp_path, opt22, flag):
    path = edited(finding, "pipeline: --", f"pipeline: {flag}={tmp_path}/named --")
    with pytest.raises(FoldcheckError, match="--pipeline"):
        foldcheck.replay(path, engine=opt22)
    assert not (tmp_path / "named").exists()


@pytest.mark.parametrize("engine", ["embedded", "mlir-opt-22"])
@pytest.mark.parametrize(
    "flags", ["--load-pass-plugin={}", "--cse --log-actions-to={}", "--snapshot-op-locations"]
)
def test_replay_lowers_with_no_flag_that_reaches_out(finding, tmp_path, opt22, engine, flags):
    line = f"// lowering: {flags.format(tmp_path / 'named')}\n// pipeline:"
    with pytest.raises(FoldcheckError, match="give it with --lowering"):
        foldcheck.replay(edited(finding, "// pipeline:", line), engine=engine)
    assert not (tmp_path / "named").exists()


def test_a_finding_keeps_the_index_width_that_shows_it(tmp_path):
    before, after, out = (tmp_path / name for name in ("a.mlir", "b.mlir", "out"))
    head = '"func.func"() <{function_type = () -> i32, sym_name = "f"}> ({\n'
    tail = '"func.return"(%r) : (i32) -> ()\n}) : () -> ()'
    before.write_text(f"""{head}%c = "arith.constant"() <{{value = 300 : index}}> : () -> index
    %r = "arith.index_cast"(%c) : (index) -> i32\n{tail}""")
    after.write_text(f'{head}%r = "arith.constant"() <{{value = 300 : i32}}> : () -> i32\n{tail}')
    assert foldcheck.compare(before, after, index_width=8, out=out).findings
    assert foldcheck.replay(out).counts == {"wrong": 1}
    assert foldcheck.replay(out, index_width=16).passed


def test_each_release_runs_its_own_saved_finding(any_opt, tmp_path):
    (tmp_path / "case.mlir").write_text("""
    func.func @f(%x: tensor<?xi8>) -> tensor<?xi8> {
      %0 = arith.xori %x, %x : tensor<?xi8>
      return %0 : tensor<?xi8>
    }""")
    report = foldcheck.check(tmp_path / "case.mlir", engine=any_opt, out=tmp_path / "out")
    assert report.findings
    for finding in report.findings:
        subprocess.run([any_opt, finding.file], check=True, capture_output=True)
        assert saved.load(finding.file).cause == finding.cause
    assert len(foldcheck.replay(tmp_path / "out", engine=any_opt).findings) == len(report.findings)


def test_a_finding_that_cannot_be_saved_is_still_reported(tmp_path):
    (tmp_path / "case.mlir").write_text(AND_ONE)
    out = tmp_path / "case.mlir" / "out"
    (finding,) = foldcheck.check(
        tmp_path / "case.mlir", engine="embedded:and-one", out=out
    ).findings
    assert finding.file is None and "not saved" in finding.notes[0]


def test_a_crash_while_reading_is_saved_as_given_and_replays(opt22, tmp_path):
    binary = tmp_path / "touchy-opt"
    binary.write_text(f"""#!/bin/sh
    case "$1" in --version|--help*) exec {opt22} "$@";; esac
    input=$(cat)
    case "$input" in *boom*) kill -SEGV $$;; esac
    printf '%s\\n' "$input" | {opt22} "$@"
    """)
    binary.chmod(0o755)
    (tmp_path / "case.mlir").write_text("func.func @boom() {\n  return\n}\n")
    report = foldcheck.check(tmp_path / "case.mlir", engine=str(binary), out=tmp_path / "out")
    (finding,) = report.findings
    assert saved.load(finding.file).cause == finding.cause
    again = foldcheck.replay(finding.file, engine=str(binary), out=tmp_path / "again")
    assert again.counts == {"crash": 1}
    assert (tmp_path / "again" / finding.file.name).read_text() == finding.file.read_text()
    assert foldcheck.replay(finding.file, engine=opt22).passed


def test_the_work_of_saving_grows_with_the_ops_and_not_with_their_square(tmp_path):
    def calls_to_save(length):
        for name, last in (("before", 1), ("after", 2)):
            (tmp_path / name).write_text(chain_text("i8", *[("addi", 1)] * length, ("addi", last)))
        (finding,) = foldcheck.compare(tmp_path / "before", tmp_path / "after", out=None).findings
        profile = cProfile.Profile()
        profile.runcall(saved.save, finding, tmp_path)
        return pstats.Stats(profile).total_calls

    assert calls_to_save(400) < 5 * calls_to_save(100)
