"""An enum that an engine numbers otherwise is never misread."""

import re

import pytest
from engines.releases.release_checks import check_numbering, new_findings

import foldcheck
from foldcheck.engines import make_engine
from foldcheck.engines.releases.differences import MAIN, NEWEST, Release
from foldcheck.engines.releases.numbering import TABLES, misnumbered
from foldcheck.ir import IntegerAttr
from foldcheck.semantics import registry

# A build in which `slt` has the number of `ult`, and the other way round.
SWAPPED = """
swap() { sed 's/predicate = 2/predicate = X/g; s/predicate = 6/predicate = 2/g; s/= X/= 6/g'; }
input=$(swap <<< "$input")
set -o pipefail
real | swap
"""
FOLDS = """func.func @NAME() -> i1 {
  %a = arith.constant -1 : i8
  %b = arith.constant 1 : i8
  %r = arith.cmpi NAME, %a, %b : i8
  return %r : i1
}
"""


def test_the_tables_fit_the_newest_release(opt22):
    check_numbering(opt22)


def test_a_renumbered_case_is_not_judged_and_the_others_are(wrapped, save):
    file = save("".join(FOLDS.replace("NAME", name) for name in ("slt", "sgt")))
    report = foldcheck.check(file, engine=wrapped(SWAPPED), out=None, jobs=1)
    assert [row.verdict for row in report.results] == ["unsupported", "proved"]


def test_a_search_on_a_renumbered_engine_has_no_finding(wrapped):
    engine = wrapped(SWAPPED)
    report = foldcheck.fuzz("arith.cmpi", engine=engine, programs=150, seed=1, jobs=1, out=None)
    assert not new_findings(report)
    assert report.counts["proved"]
    assert any("numbering" in blocker for blocker in report.tally.blockers)


def test_only_a_newer_engine_has_to_vouch_for_each_case():
    def refuse(texts):
        return [None] * len(texts)

    assert misnumbered(TABLES[0], Release(NEWEST), refuse) == []
    assert misnumbered(TABLES[0], Release(MAIN), refuse) == list(range(10))


def test_the_answer_is_kept_for_the_next_run(opt22, monkeypatch):
    engine = make_engine(opt22)
    assert engine.misnumbered(TABLES[0]) == []
    monkeypatch.setattr(engine, "in_custom_syntax", pytest.fail)
    assert engine.misnumbered(TABLES[0]) == []


def test_each_numbered_enum_has_a_table():
    for op in filter(registry.is_built_in, registry.all_ops()):
        for field in op.attribute_fields:
            options = [x for x in field.kind.options if isinstance(x, IntegerAttr)]
            numbers = [x.bits for x in options if isinstance(field.kind.read(x), str | frozenset)]
            # Zero alone says that a feature is not used.
            if any(numbers):
                fits = [t for t in TABLES if field.name in t.keys and re.fullmatch(t.ops, op.name)]
                assert fits, f"{field.name} of {op.name} needs a row in releases/numbering.py"
                assert all(fits[0].cases[number] != "-" for number in numbers)
