import json
from pathlib import Path

import pytest

FAULTY = 'engine = "embedded:and-one"\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("foldcheck.toml", FAULTY),
        ("pyproject.toml", f"[tool.other]\nengine = 1\n[tool.foldcheck]\n{FAULTY}"),
        ("foldcheck.toml", f"\ufeff# comment\r\n[check]\r\n{FAULTY}".replace('"\n', '"\r\n')),
    ],
)
def test_a_file_gives_options_and_the_command_line_wins(run, name, text):
    Path(name).write_text(text, newline="")
    status, out, _ = run("check", "case.mlir")
    assert status == 1 and f"with the options of {name}" in out
    assert run("check", "case.mlir", "--engine", "embedded")[0] == 0
    assert run("check", "case.mlir", "--no-config")[0] == 0


def test_paths_count_from_the_file_which_is_sought_only_within_the_repository(run, monkeypatch):
    Path("foldcheck.toml").write_text(f'{FAULTY}out = "found"\nprograms = 5\n')
    Path("sub").mkdir()
    monkeypatch.chdir("sub")
    assert run("check", "../case.mlir")[0] == 0
    Path("../.git").mkdir()
    status, out, _ = run("check", "../case.mlir", "--json")
    assert (status, json.loads(out)["config"]) == (1, "../foldcheck.toml")
    assert len([*Path("../found").iterdir()]) == 1


def test_a_waiver_stands_with_its_reason(run):
    Path("foldcheck.toml").write_text(f'{FAULTY}[waive]\narith.andi = "see the tracker"\n')
    status, out, _ = run("check", "case.mlir", "--json")
    assert (status, json.loads(out)["waived"][0]["waiver"]) == (0, "see the tracker")


def test_a_known_folder_does_not_make_a_replay_pass(run):
    Path("foldcheck.toml").write_text(f'{FAULTY}known = "found"\npipeline = "--canonicalize"\n')
    assert run("check", "case.mlir", "--out", "found")[0] == 1
    assert run("check", "case.mlir")[0] == 0
    assert run("replay", "found")[0] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('engin = "x"', "no option 'engin'; did you mean engine?"),
        ('jobs = "2"', "jobs takes a whole number, not '2'"),
        ("strict = 1", "strict takes true or false"),
        ("[fuzz]\nmutate = true", "fuzz has no option mutate"),
        ("[waive]\nFoo = true", "the waiver of Foo needs a reason"),
        ("engine = ", "is not TOML"),
    ],
)
def test_a_bad_file_gets_one_message(run, text, message):
    Path("foldcheck.toml").write_text(text)
    status, out, err = run("check", "case.mlir")
    assert (status, out) == (2, "") and "foldcheck.toml" in err and message in err
