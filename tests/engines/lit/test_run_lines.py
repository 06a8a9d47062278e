"""A test's own pipeline is run, or the rows say that it was not."""

import shlex
import subprocess

import pytest

import foldcheck
from foldcheck.engines.lit.run_lines import runs_in
from foldcheck.engines.pipelines import join_flags

GOOD = """func.func @good(%a: i32) -> i32 {
  %z = arith.constant 0 : i32
  %r = arith.addi %a, %z : i32
  return %r : i32
}
"""
BAD = """func.func @bad(%a: index) -> index {
  %0 = arith.index_cast %a : index to i8
  %1 = arith.index_cast %0 : i8 to index
  return %1 : index
}
"""
CRASH = """func.func @crash() -> (i8, i1) {
  %p = ub.poison : i8
  %c = arith.constant 1 : i8
  %s, %o = arith.addui_extended %p, %c : i8, i1
  return %s, %o : i8, i1
}
"""
CANONICALIZE = "transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !op"
NESTED = "--pass-pipeline=builtin.module(func.func(cse))"


def script(step=CANONICALIZE):
    return f"""module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !op {{transform.readonly}}) {{
    %f = transform.structured.match ops{{["func.func"]}} in %root : (!op) -> !op
    {step}
    transform.yield
  }}
}}
""".replace("!op", "!transform.any_op")


def header(*lines):
    return "".join(f"// {line if 'DEFINE:' in line else f'RUN: {line}'}\n" for line in lines)


@pytest.fixture
def checked(opt22, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, engine=opt22, **options):
        (tmp_path / "a.mlir").write_text(text)
        return foldcheck.check("a.mlir", engine=engine, out="out", jobs=1, **options)

    return run


def verdicts(report):
    return [row.verdict for row in report.results]


@pytest.mark.parametrize(
    ("lines", "pipelines"),
    [
        (["mlir-opt %s -a | mlir-opt -b | FileCheck %s"], ["--a | --b"]),
        (["mlir-opt %s -a 2>&1 | FileCheck %s", "my-opt -b < %s"], ["--a", "--b"]),
        (
            ["mlir-opt %s -a -o %t", "mlir-opt %t -b > %t.2 && mlir-opt -c %t.2"],
            ["--a | --b | --c"],
        ),
        (["mlir-opt %s -a > %t", "FileCheck %s < %t", "mlir-opt %t -b"], ["--a", "--a | --b"]),
        (["mlir-opt %s -a -o %t", "FileCheck --input-file=%t %s", "cat %t | mlir-opt"], ["--a"]),
        (["mlir-opt %s -a -o %t", "mlir-opt %s -b -o %t", "mlir-opt %t -c"], ["--a", "--b | --c"]),
        (["cat %s | env A=1 %mlir_opt -a | tee %t | mlir-runner -e main"], ["--a"]),
        (["mlir-opt %s --emit-bytecode | mlir-opt -a --debug-only=x"], ["--a"]),
        (["mlir-opt %s -a | mlir-translate --mlir-to-llvmir | opt -O2"], ["--a"]),
        (["mlir-opt %s \\", " -a='b=1 c=2' \\", "| FileCheck %s"], ["'--a=b=1 c=2'"]),
        (["mlir-opt %s %if x %{ -a %} %else %{ -b %}"], ["--a", "--b"]),
        (
            [
                *("DEFINE: %{p} = -a", "DEFINE: %{go} = mlir-opt %s \\", "DEFINE: %{p}"),
                *("%{go} | FileCheck %s", "REDEFINE: %{p} = -b", "%{go}"),
            ],
            ["--a", "--b"],
        ),
    ],
)
def test_commands_are_followed(lines, pipelines):
    runs = [run for run in runs_in(header(*lines)) if run.flags or run.obstacle]
    assert [(join_flags(run.flags), run.obstacle) for run in runs] == [(p, None) for p in pipelines]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("my-opt %s --my-own-pass | FileCheck %s", "my-own-pass"),
        ("mlir-opt %s --canonicalize --my-own-pass", "my-own-pass"),
        ("mlir-opt %s --cse | mlir-opt -p 'builtin.module(func.func(cse,mine))'", "mine"),
        ("mlir-opt %s --cse --snapshot-op-locations=filename=x", "snapshot-op-locations"),
        ("mlir-opt %s %{flags}", "%{flags}"),
        ("sed s/a/b/ %s | mlir-opt --cse", "sed"),
        ("my-compiler %s --fold", "my-compiler"),
        ("mlir-opt %S/other.mlir --cse", "other.mlir"),
        ("diff <(mlir-opt %s --cse) %s", "mlir-opt"),
        ("%{compile} | FileCheck %s", "%{compile}"),
        ("not mlir-opt %s --cse", "to fail"),
        ("mlir-opt %s --cse='", "quotation"),
    ],
)
@pytest.mark.parametrize("others", [[], ["mlir-opt %s --canonicalize"]])
def test_a_line_that_cannot_be_followed_is_named(checked, line, named, others):
    report = checked(header(*others, line) + GOOD)
    assert (verdicts(report), report.counts) == (["rejected"], {"rejected": 1})
    assert named in report.results[0].reason
    assert report.exit_status == 3


@pytest.mark.parametrize("engine", ["embedded", "xdsl"])
def test_other_engines_name_the_pass_too(checked, engine):
    if engine == "xdsl":
        pytest.importorskip("xdsl")
    (row,) = checked(header("mlir-opt %s --canonicalize --mine") + GOOD, engine).results
    assert (row.verdict, "no pass mine" in row.reason) == ("rejected", True)
    assert verdicts(checked(header("mlir-opt %s -canonicalize") + GOOD, engine)) == ["proved"]


def test_a_finding_does_not_hide_a_lost_line(checked):
    report = checked(header("mlir-opt %s --canonicalize", "mlir-opt %s --mine") + BAD)
    assert verdicts(report) == ["wrong"]
    assert any("no pass mine" in note for note in report.notes)


def test_a_pipe_runs_and_its_finding_replays(checked, opt22):
    report = checked(
        header(f"mlir-opt %s '{NESTED}' | mlir-opt --canonicalize") + BAD + CRASH + GOOD
    )
    assert verdicts(report) == ["wrong", "crash", "proved"]
    assert {row.pipeline for row in report.results} == {f"'{NESTED}' | --canonicalize"}
    assert sorted(verdicts(foldcheck.replay("out", engine=opt22))) == ["crash", "wrong"]
    (file,) = [finding.file for finding in report.findings if finding.kind == "wrong"]
    line = file.read_text().partition("\n")[0].removeprefix("// RUN:")
    output = subprocess.check_output(line.replace("%s", shlex.quote(str(file))), shell=True)
    assert b"index_cast" not in output


def test_markers_and_parts(checked):
    twins = f"{GOOD}// ====\n{BAD.replace('bad', 'good')}"
    text = header('mlir-opt %s --split-input-file="// ""====" -canonicalize') + twins
    assert verdicts(checked(text)) == ["proved", "wrong"]
    lines = header("split-file %s %t", "mlir-opt %t/a --canonicalize", "mlir-opt %t/b --cse")
    assert verdicts(checked(f"{lines}//--- a\n{GOOD}//--- b\n{BAD}")) == ["proved", "unchanged"]


def test_a_script_runs_and_goes_with_its_findings(checked, opt22):
    lines = header("mlir-opt %s --transform-interpreter --split-input-file")
    idle = script("transform.print %f : !op")
    report = checked(f"{lines}{BAD}{CRASH}{GOOD}{script()}// -----\n{GOOD}{idle}// -----\n{GOOD}")
    assert verdicts(report) == ["wrong", "crash", "proved", "unchanged", "rejected"]
    assert sorted(verdicts(foldcheck.replay("out", engine=opt22))) == ["crash", "wrong"]


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        ('"canonicalize"', "proved"),
        ('"snapshot-op-locations" with options = {"filename" = "made"}', "rejected"),
        ('"snap\\73hot-op-locations" with options = {"file\\6Eame" = "made"}', "rejected"),
    ],
)
def test_a_script_runs_no_pass_that_touches_a_file(checked, tmp_path, step, verdict):
    text = GOOD + script(f"transform.apply_registered_pass {step} to %f : (!op) -> !op")
    assert verdicts(checked(text, pipeline="--transform-interpreter")) == [verdict]
    assert not (tmp_path / "made").exists()


def test_the_parser_s_work_is_no_rewrite(opt22):
    options = {"engine": opt22, "programs": 100, "seed": 1, "jobs": 1, "out": None}
    report = foldcheck.fuzz("affine", pipeline="--strip-debuginfo", **options)
    assert (report.judged, report.exit_status) == (0, 3)
