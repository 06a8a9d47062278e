import io
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from campaign.samples import ADD_ZERO, AND_ONE, chain_text

import foldcheck
from foldcheck.cli.arguments import COMMANDS, OPTIONS
from foldcheck.findings import saved

FAULTY = "--engine=embedded:and-one"
NO_MEANING = ADD_ZERO.replace("(%x, %c0)", "(%x, %c0) {arith.odd}").replace("same", "odd")


def test_a_finding_is_shown_side_by_side_with_a_command_that_replays_it(run):
    status, out, err = run("check", "case.mlir", FAULTY)
    assert (status, err) == (1, "")
    lines = out.splitlines()
    assert lines[0].startswith("wrong: arith.andi") and lines[2].count("func.func") == 2
    assert max(map(len, lines)) <= 80 and "\x1b" not in out
    assert "in case.mlir:7: @low_bit" in out
    (replay,) = [line.split()[1:] for line in lines if "foldcheck replay" in line]
    assert run(*replay)[0] == 1
    assert run(*replay, "--engine", "embedded")[0] == 0


def test_json_is_one_document(run):
    status, out, _ = run("check", "case.mlir", FAULTY, "--json")
    document = json.loads(out)
    assert (status, document["format"], document["counts"]) == (1, 1, {"proved": 1, "wrong": 1})
    assert document["results"][0] == {
        "pipeline": "--canonicalize",
        "name": "same",
        "file": "case.mlir",
        "line": 1,
        "verdict": "proved",
        "reason": None,
    }
    (finding,) = document["findings"]
    assert (finding["kind"], finding["ops"], finding["count"]) == ("wrong", ["arith.andi"], 1)
    assert finding["expected"] != finding["actual"] and Path(finding["file"]).exists()


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (ADD_ZERO, (), 0),
        (ADD_ZERO + NO_MEANING, (), 0),
        (ADD_ZERO + NO_MEANING, ("--strict",), 1),
        (NO_MEANING, (), 3),
        ("", (), 3),
        ('"func.func"() ({', (), 2),
    ],
    ids=["proved", "partly", "strict", "unsupported", "empty", "unreadable"],
)
def test_exit_statuses(run, text, options, status):
    Path("other.mlir").write_text(text)
    assert run("check", "other.mlir", *options)[0] == status


def test_the_summary_ranks_what_blocks_a_verdict(run):
    Path("other.mlir").write_text(ADD_ZERO + NO_MEANING)
    assert "kept from a verdict by:\n  the attribute arith.odd (1)" in run("check", "other.mlir")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fuz"], "did you mean fuzz?"),
        (["fuzz", "--budgt", "1"], "did you mean --budget?"),
        (["fuzz", "airth"], "did you mean arith?"),
        (["fuzz", "arith.adddi"], "did you mean arith.addi?"),
        (["fuzz", "--engine", "embedded:and-on"], "did you mean and-one?"),
        (["fuzz", "--jobs", "0"], "above 0"),
        (["fuzz", "--shard", "0/2"], "from 1"),
        (["fuzz", "missing.py"], "no file missing.py"),
        (["check", "cas.mlir"], "did you mean case.mlir?"),
        (["check"], "--help"),
        (["--engine", "xdsl", "fuzz"], "the command comes first"),
        (["check", "case.mlir", "--shard=1/2"], "it is for fuzz"),
        (["fuzz", "-engine=xdsl"], "did you mean --engine?"),
        (["fuzz", "case.mlir"], "`foldcheck check` judges"),
        (["fuzz", "--pipeline=--canonicalize --cse"], "runs only --canonicalize"),
        (["ops", "--dialect", "quant"], "no Python module quant"),
        (["protocol", "--engine=foldcheck.engines.embedded:Foldr"], "did you mean Folder?"),
        (["replay", "case.mlir"], "not a saved finding"),
    ],
)
def test_bad_usage_gets_one_line(run, words, message):
    status, out, err = run(*words)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


def test_one_set_of_options_serves_every_command(run):
    shared = [FAULTY, "--budget=5", "--programs=9", "--seed=1", "--jobs=1", "--out=out", "--json"]
    assert run("check", "case.mlir", *shared)[0] == run("replay", "out", *shared)[0] == 1
    assert run("compare", "case.mlir", "case.mlir", *shared)[0] == 0


def test_python_takes_lists_and_path_objects_and_prints_a_report(run, opt22):
    report = foldcheck.check([Path("case.mlir")], engine=Path(shutil.which(opt22)))
    assert str(report).endswith("1 unchanged, 1 proved\nno finding")
    with pytest.raises(foldcheck.FoldcheckError, match="give it to `verify`"):
        foldcheck.fuzz(foldcheck.Op)


def test_a_dialect_file_that_raises_is_placed(run):
    Path("broken.py").write_text("x = 1\nraise KeyError('oops')\n")
    status, _, err = run("fuzz", "broken.py")
    assert status == 2 and "broken.py:2: KeyError" in err


def test_one_unreadable_file_of_a_folder_does_not_stop_the_rest(run):
    Path("broken.mlir").write_text('"func.func"() ({')
    document = json.loads(run("check", ".", "--json")[1])
    assert document["counts"]["rejected"] == document["counts"]["proved"] == 1
    assert document["exit_status"] == 0
    status, out, _ = run("check", "case.mlir", "broken.mlir")
    assert status == 2 and "broken.mlir:1" in out


def test_a_bad_pipeline_is_one_error_for_many_files(run, opt22):
    Path("other.mlir").write_text(ADD_ZERO)
    status, _, err = run("check", ".", "--engine", opt22, "--pipeline", "--no-such-pass")
    assert status == 2 and "no-such-pass" in err


def test_a_full_disk_loses_no_finding_and_leaves_no_part(run):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    words = [sys.executable, "-B", "-m", "foldcheck", "check", "case.mlir", FAULTY, "--out=out"]
    done = subprocess.run(words, capture_output=True, text=True, preexec_fn=limit_files)
    assert (done.returncode, done.stderr, os.listdir("out")) == (1, "", [])
    assert "arith.andi %arg0" in done.stdout and "not saved in out" in done.stdout


def test_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(AND_ONE.encode())))
    assert run("check", "-", FAULTY)[0] == 1


def test_compare_pairs_by_name_and_its_finding_replays(run):
    Path("after.mlir").write_text(chain_text("i32", name="low_bit"))
    status, out, _ = run("compare", "case.mlir", "after.mlir", "--json")
    assert (status, [row["verdict"] for row in json.loads(out)["results"]]) == (
        1,
        ["invalid", "wrong"],
    )
    assert run("replay", ".foldcheck/findings")[0] == 1


def test_replay_on_several_engines_is_a_table(run):
    run("check", "case.mlir", FAULTY, "--out", "found")
    out = run("replay", "found", "--engine", "embedded", FAULTY)[1]
    assert "embedded   embedded:and-one  finding\nunchanged  wrong             found/" in out


def test_text_from_a_file_stays_text(run):
    name = "<script>\\1B[2J$(x)"
    Path("-a b.mlir").write_text(AND_ONE.replace("low_bit", name))
    _, out, _ = run("check", FAULTY, "--out=-o ut", "--html", "page.html", "--", "-a b.mlir")
    page = Path("page.html").read_text()
    assert "\x1b" not in out + page and "<script" not in page and "&lt;script" in page
    assert "foldcheck replay './-o ut/andi-" in out


def test_a_search_reports_what_it_tried(run):
    status, out, _ = run("fuzz", "arith.addi", "--programs=300", "--verbose", "--html=page.html")
    assert status == 0 and "seed " in out and out.split()[:3] == ["op", "programs", "rewrites"]
    assert "<polyline" in Path("page.html").read_text()


def test_listings(run):
    assert ["arith.addi", "yes", "yes"] in map(str.split, run("ops", "arith")[1].splitlines())
    assert ["and-one", "fuzz"] in [line.split()[:2] for line in run("faults")[1].splitlines()]


def test_faults_fit_a_terminal(run, monkeypatch):
    piped = run("faults")[1]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    shown = run("faults")[1]
    assert max(map(len, shown.splitlines())) <= 80 and "".join(shown.split()) == "".join(
        piped.split()
    )


def test_a_finding_of_folds_alone_replays_on_xdsl(run):
    pytest.importorskip("xdsl")
    run("check", "case.mlir", FAULTY, "--folds-only", "--out=out")
    assert run("replay", "out", "--engine=xdsl")[0] == 0


def test_help_imports_nothing_heavy():
    code = "import sys, foldcheck.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "z3", "rich", "hypothesis", "foldcheck.ir"} & set(modules)


def test_the_reference_has_every_command_and_option():
    reference = (Path(__file__).parents[2] / "docs" / "reference.md").read_text()
    assert [name for name in OPTIONS if f"`{name}" not in reference] == []
    assert [name for name in COMMANDS if f"`foldcheck {name}" not in reference] == []


@pytest.mark.parametrize(("number", "jobs"), [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
def test_an_interrupted_run_keeps_its_findings_and_leaves_no_process(tmp_path, number, jobs):
    words = ["fuzz", "arith.andi", FAULTY, "--budget=600", f"--jobs={jobs}", "--json", "--out=out"]
    process = subprocess.Popen(
        [sys.executable, "-m", "foldcheck", *words],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    while process.poll() is None and not list(tmp_path.glob("out/*.mlir")):
        time.sleep(0.05)
    time.sleep(0.5)
    process.send_signal(number)
    out, err = process.communicate(timeout=60)
    document = json.loads(out)
    assert (process.returncode, err, document["interrupted"]) == (1, b"", True)
    assert document["counts"]["wrong"] == sum(f["count"] for f in document["findings"])
    assert [saved.load(path).kind for path in tmp_path.glob("out/*")] == ["wrong"]
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_a_function_under_two_run_lines_has_one_row(run, opt22):
    lines = "// RUN: mlir-opt %s --cse\n// RUN: mlir-opt %s --canonicalize\n"
    Path("other.mlir").write_text(lines + ADD_ZERO)
    document = json.loads(run("check", "other.mlir", "--engine", opt22, "--json")[1])
    assert (document["counts"], len(document["results"])) == ({"proved": 1}, 1)


def test_a_meaning_that_a_built_in_one_outranks_gets_a_note(tmp_path, save):
    save(ADD_ZERO)
    save(
        "import foldcheck\nclass Add(foldcheck.Op, name='arith.addi'):\n"
        "    def meaning(self, ctx): pass\n",
        "mine.py",
    )
    words = [sys.executable, "-m", "foldcheck", "check", "a.mlir", "--dialect", "mine.py"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert "own meanings outrank yours for arith.addi" in done.stdout


def test_check_says_when_it_falls_back_on_its_own_folder(run):
    assert "no --engine was given" in run("check", "case.mlir")[1]
    assert "no --engine was given" not in run("check", "case.mlir", "--engine", "embedded")[1]
