"""Engines that fail in ways that no real binary does on demand."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from engines.samples import binary, hanging, outcome

import foldcheck
from foldcheck.campaign.results import Tally
from foldcheck.campaign.setup import Setup
from foldcheck.engines import make_engine, processes
from foldcheck.errors import FoldcheckError

MANY = "".join(str(binary("addi", 0)).replace('"f"', f'"f{n}"') for n in range(40))
BATCH = [binary("addi", 0), binary("addi", 1), binary("xori", 5), binary("muli", 1)]
ON_XOR = r"""real | $python -c '
import re, sys
text = sys.stdin.read()
for function in re.findall(r"  .func.func.(?:(?!func.func).)*?xori.*?\n  \}\).*?\n", text, re.S):
    text = text.replace(function, %s)
print(text, end="")'"""


@pytest.fixture(autouse=True)
def short_limits(monkeypatch):
    monkeypatch.setattr(processes, "MAX_MEMORY_BYTES", 400 * 2**20)
    monkeypatch.setattr(processes, "MAX_OUTPUT_BYTES", 2**20)


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("has xori && kill -KILL $$; real", "crash"),
        ("has xori && exit 7; real", "crash"),
        ("has xori && exit 1; real", "crash"),
        ("has xori && { real; echo 'LLVM ERROR: oh' >&2; exit 1; }; real", "crash"),
        ("has xori && yes; real", "hang"),
        ("has xori && yes >&2; real", "hang"),
        ("has xori && $python -c 'b = b\"x\" * 2**29; import time; time.sleep(99)'; real", "hang"),
        ("has xori && { real | head -c 150; exit; }; real", "invalid"),
        ("has xori && exit 0; real", "invalid"),
        ("has xori && { printf '\\xff\\x00junk'; exit; }; real", "invalid"),
        (ON_XOR % '""', "invalid"),
        (ON_XOR % 'function.replace("sym_name = \\"", "sym_name = \\"other")', "invalid"),
        (ON_XOR % 'function.replace("i8", "i16")', "invalid"),
        (ON_XOR % 're.sub(r"return.\\(.*", "return\\"() : () -> ()", function)', "invalid"),
    ],
)
def test_a_fault_on_one_function_is_that_function_s(wrapped, code, verdict):
    # An earlier test's cluster leaves multiprocessing's resource tracker running.
    earlier = set(psutil.Process().children(recursive=True))
    answers = make_engine(wrapped(code)).fold(BATCH)
    assert list(map(outcome, answers)) == ["folded", "folded", verdict, "folded"]
    assert set(psutil.Process().children(recursive=True)) <= earlier


def test_an_engine_that_sleeps_for_ever_hangs_once_in_a_batch(wrapped, monkeypatch):
    monkeypatch.setattr(processes, "_IDLE_PER_CPU", 0.5)
    engine = make_engine(wrapped("has xori && sleep 999; real"))
    assert list(map(outcome, engine.fold([*BATCH[1:3], BATCH[2]]))) == [
        *("folded", "hang", "unsupported")
    ]


@pytest.mark.parametrize("code", ["kill -SEGV $$", "exit 0", "yes", "echo hello", "real | head -1"])
def test_an_engine_that_never_works_is_one_error(wrapped, code):
    with pytest.raises(FoldcheckError, match="fails even on empty input"):
        make_engine(wrapped(code)).fold(BATCH * 20)


def test_an_engine_that_ignores_its_passes_is_noticed(wrapped):
    with pytest.raises(FoldcheckError, match="runs no pass"):
        make_engine(wrapped('flags=("${flags[@]:1}"); real')).fold(BATCH)


def test_a_process_that_is_kept_waiting_does_not_hang():
    """A stopped process gets no CPU and does not sleep, as on a machine that is overloaded."""
    script = "(sleep 1; kill -CONT $$) >/dev/null & kill -STOP $$; echo done"
    exit = processes.run(["sh", "-c", script], b"", lambda *_: (0, 0.05))
    assert (exit.stop, exit.stdout) == (None, "done\n")


def test_cores_are_off():
    assert processes.run(["sh", "-c", "ulimit -c"], b"", lambda *_: (0, 5)).stdout == "0\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_foldcheck(wrapped, tmp_path, number):
    note, scratch = tmp_path / "pid", tmp_path / "scratch"
    scratch.mkdir()
    engine = wrapped(f"sleep 999 & echo $! > {note}.new; mv {note}.new {note}; wait")
    code = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from foldcheck.engines import make_engine; from foldcheck.ir import read_program;"
        "make_engine(sys.argv[1]).fold([read_program(sys.argv[2])])"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code, engine, str(hanging())],
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.DEVNULL,
    ) as parent:
        while not note.exists() and parent.poll() is None:
            time.sleep(0.02)
        family = psutil.Process(parent.pid).children(recursive=True)
        assert int(note.read_text()) in [process.pid for process in family]
        parent.send_signal(number)
    for _ in range(500):
        if not any(map(_is_alive, family)):
            break
        time.sleep(0.02)
    assert not any(map(_is_alive, family))
    assert not list(scratch.iterdir())


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_crash_that_does_not_repeat_is_held_against_no_function(wrapped, tmp_path):
    once = tmp_path / "once"
    engine = make_engine(wrapped(f"[ -e {once} ] || {{ touch {once}; kill -SEGV $$; }}; real"))
    assert list(map(outcome, engine.fold(BATCH))) == ["folded"] * 4


@pytest.fixture
def checked(tmp_path):
    def run(engine, text=MANY):
        (tmp_path / "a.mlir").write_text(text)
        return foldcheck.check(tmp_path / "a.mlir", engine=engine, out=tmp_path / "out", jobs=1)

    return run


def dying_once(tmp_path, signal_name, condition):
    once = tmp_path / "once"
    return f"{condition} && ! [ -e {once} ] && touch {once} && kill -{signal_name} $$; real"


@pytest.mark.parametrize("step", ["[[ $1 == --canonicalize ]]", "[[ $1 != --canonicalize ]]"])
def test_one_death_costs_no_function_and_is_reported(wrapped, checked, tmp_path, step):
    report = checked(wrapped(dying_once(tmp_path, "SEGV", f"has addi && {step}")))
    assert report.counts == {"proved": 40}
    (finding,) = report.findings
    assert (finding.kind, report.exit_status) == ("crash", 1)
    assert "SIGSEGV (not repeated" in finding.reason
    assert finding.reason in finding.file.read_text()


def test_an_engine_that_is_killed_once_has_not_crashed(wrapped, checked, tmp_path):
    report = checked(wrapped(dying_once(tmp_path, "KILL", "[[ $1 != --canonicalize ]]")))
    assert (report.counts, report.exit_status) == ({"proved": 40}, 0)


def test_a_search_reports_a_crash_that_does_not_repeat(wrapped, tmp_path):
    engine = wrapped(dying_once(tmp_path, "SEGV", "has fc1"))
    report = foldcheck.fuzz("arith.andi", engine=engine, programs=20, seed=1, jobs=1, out=None)
    assert ["not repeated" in finding.reason for finding in report.findings] == [True]
    assert report.total == 20


def test_an_engine_that_stalls_in_printing_its_stack_has_crashed(wrapped, monkeypatch):
    monkeypatch.setattr("foldcheck.engines.opt.batches._SECONDS_TO_DIE", 0.05)
    engine = make_engine(wrapped("has xori && echo 'Stack dump:' >&2 && sleep 999; real"))
    assert list(map(outcome, engine.fold(BATCH[2:3]))) == ["crash"]


def test_a_crash_of_a_binary_with_hidden_symbols_names_its_folder(tool, checked):
    tool("llvm-symbolizer")
    text = """func.func @f(%a: vector<i32>) -> i32 {
      %s = vector.shuffle %a, %a [1, 0] : vector<i32>, vector<i32>
      %r = vector.extract %s[0] : i32 from vector<2xi32>
      return %r : i32
    }"""
    (row,) = checked(tool("iree-opt"), text).results
    assert row.verdict != "hang"
    assert row.verdict != "crash" or "ExtractOp::fold" in row.reason


@pytest.mark.parametrize("text", [str(BATCH[0]), MANY], ids=["short", "long"])
def test_a_banner_is_no_output(wrapped, checked, text):
    banner = (
        "echo '## my-opt {v2}'; echo 'module path: x'; echo hi >&2; real; s=$?; echo done; exit $s"
    )
    broken = "// -----\nfunc.func @broken() { return %x : i8 }\n" * (text == MANY)
    report = checked(wrapped(banner), text + broken)
    assert {row.verdict for row in report.results if row.name != "broken"} == {"proved"}


def test_a_sleeping_engine_is_not_waited_for_past_the_budget(wrapped):
    """Its hang would be believed after some seconds, which the budget does not have."""
    engine = wrapped("has func.func && sleep 999; real")
    report = foldcheck.fuzz("arith.andi", engine=engine, budget=0.01, jobs=1, out=None)
    assert (report.judged, report.exit_status) == (0, 3)
    assert "the engine was stuck when the budget ran out" in report.tally.lost


def test_a_stall_after_judged_batches_is_lost_work(wrapped, tmp_path, monkeypatch):
    """The engine sleeps from the second batch on, and the clock then moves past the budget."""
    armed, asleep, clock = tmp_path / "armed", tmp_path / "asleep", time.time
    monkeypatch.setattr(time, "time", lambda: clock() + 3600 * asleep.exists())
    engine = wrapped(f"[ -e {armed} ] && touch {asleep} && sleep 999; real")
    options = {"budget": 1800, "programs": 200, "seed": 1, "jobs": 1, "out": None}
    report = foldcheck.fuzz(
        "arith.andi", engine=engine, progress=lambda run, _: run.judged and armed.touch(), **options
    )
    assert report.judged and report.lost and (report.total, report.exit_status) == (100, 3)


def test_a_batch_that_sleeps_is_not_halved_past_the_budget(wrapped, tmp_path):
    starts = tmp_path / "starts"
    engine = wrapped(f"has func.func && echo >> {starts} && sleep 999; real")
    report = foldcheck.fuzz("arith.andi", engine=engine, budget=2, seed=1, jobs=1, out=None)
    assert not report.passed and len(starts.read_text()) < 15


def test_a_known_hang_does_not_hide_the_functions_after_it(wrapped, tmp_path, monkeypatch):
    """`--symbol-dce` drops private functions, which are then folded in a batch of their own."""
    monkeypatch.setattr(processes, "_IDLE_PER_CPU", 0.5)
    engine = wrapped("[[ $* == *symbol-dce* ]] && ! has private && has xori && sleep 999; real")
    case = tmp_path / "case.mlir"
    case.write_text(
        "".join(
            f"func.func private @{name}(%a: i8, %b: i8) -> i8 {{\n"
            f"  %r = arith.{op} %a, %b : i8\n  return %r : i8\n}}\n"
            for name, op in {"f": "xori", "g": "xori", "h": "addi"}.items()
        )
    )
    report = foldcheck.check(case, engine=engine, pipeline="--symbol-dce", budget=0.01, out=None)
    assert [row.verdict for row in report.results] == ["hang", "hang", "unchanged"]


def test_generated_programs_that_are_cut_short_are_lost(wrapped, monkeypatch):
    monkeypatch.setattr(processes, "_IDLE_PER_CPU", 0.5)
    harness, tally = Setup(wrapped("has xori && sleep 999; real")).harness(), Tally()
    for trial in harness.run([BATCH[2], BATCH[2], BATCH[0]]):
        tally.count(trial)
    assert (tally.counts, tally.lost.total()) == ({"hang": 1}, 2)


@pytest.mark.parametrize(("alias", "verdict"), [("", "hang"), ("!t = i8\n", "unsupported")])
def test_a_short_input_is_not_blamed_for_what_reading_it_takes(wrapped, checked, alias, verdict):
    """An alias may stand for text of any length."""
    text = "func.func @f(%a: i8) -> i8 {\n  %r = arith.xori %a, %a : i8\n  return %r : i8\n}\n"
    engine = wrapped("has xori && yes; real")
    report = checked(engine, alias + text.replace("i8", "!t" if alias else "i8"))
    assert [row.verdict for row in report.results] == [verdict]
