"""Files that the first release saved, each named for its command and its engine."""

from pathlib import Path

import pytest

import foldcheck
from foldcheck.engines.releases import respelling
from foldcheck.findings import saved

FILES = sorted(Path(__file__).with_name("format-1").iterdir())
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


@each_file
def test_it_replays_with_its_cause(tool, path):
    finding = saved.load(path)
    engine = tool(finding.engine) if "opt" in finding.engine else None
    (again,) = foldcheck.replay(path, engine=engine).findings
    assert (again.kind, again.ops, again.rule) == (finding.kind, finding.ops, finding.rule)


@each_file
def test_saved_again_it_states_its_release_and_holds_the_same(path, tmp_path):
    finding = saved.load(path)
    copy = saved.save(finding, tmp_path)
    again = saved.load(copy)
    assert "// release: 22\n" in copy.read_text()
    assert [str(again.before), str(again.after)] == [str(finding.before), str(finding.after)]
    assert (again.cause, again.counterexample) == (finding.cause, finding.counterexample)


@each_file
def test_it_survives_a_newer_spelling(path, tmp_path, monkeypatch):
    def naming(name):
        return [(23, lambda op: setattr(op, "name", name))]

    for module in (saved, respelling):
        monkeypatch.setattr(module, "NEWEST", 23)
    monkeypatch.setitem(respelling.UPGRADES, "func.func", naming("func.newer"))
    monkeypatch.setitem(respelling.DOWNGRADES, "func.newer", naming("func.func"))
    finding = saved.load(path)
    for each in (finding, saved.load(saved.save(finding, tmp_path))):
        for program in filter(None, (each.before, each.after)):
            assert program.function.name == "func.newer"
