"""Messages are for people: with every one reworded, a run does the same."""

import pytest
from engines.samples import binary, crashing, ill_typed, invalid

import foldcheck
from foldcheck import IntLike, operand, result, same_type
from foldcheck.protocol.engine import Failure
from foldcheck.semantics.op import declared_by_users
from foldcheck.verdicts import Judgement, Verdict

EXPECTS_ERROR = """
func.func @refused(%x: i8) -> i8 {
  // expected-error @+1 {{requires}}
  %0 = "arith.addf"(%x, %x) : (i8, i8) -> i8
  return %0 : i8
}
"""
DECLINED = """
func.func @declined(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = "other.op"(%x) : (tensor<4xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}
"""


@pytest.fixture
def twice(monkeypatch, tmp_path):
    """Gives what `run` gives as it is, and again with every reason in capitals."""
    monkeypatch.chdir(tmp_path)
    reworded = []

    def shouting(make):
        def new(cls, *args, **keywords):
            made = make(cls, *args, **keywords)
            # A plain refusal holds only the engine's own words.
            is_quoted = made.verdict is Verdict.REJECTED and not getattr(made, "kind", None)
            if not made.reason or is_quoted:
                return made
            reworded.append(made.reason)
            return made._replace(reason=made.reason.upper())

        return new

    def both(run):
        plain = run()
        for cls in (Failure, Judgement):
            monkeypatch.setattr(cls, "__new__", shouting(cls.__new__))
        loud = run()
        assert reworded
        return plain, loud

    return both


def outcome(report):
    rows = [(row.name, row.verdict) for row in report.results]
    causes = sorted((finding.cause.digest, finding.count) for finding in report.findings)
    return report.exit_status, report.counts, report.tally.by_op, rows, causes


@pytest.mark.parametrize(
    ("text", "pipeline"),
    [
        (
            "// -----\n".join(map(str, [binary("addi", 0), crashing(), invalid(), ill_typed()])),
            None,
        ),
        (EXPECTS_ERROR, None),
        (DECLINED, "--one-shot-bufferize"),
    ],
    ids=["findings", "expected", "declined"],
)
def test_check(twice, save, opt22, text, pipeline):
    options = {"engine": opt22, "pipeline": pipeline, "jobs": 1, "out": None}
    plain, loud = twice(lambda: outcome(foldcheck.check(save(text), **options)))
    assert plain == loud


def test_a_search_is_guided_alike(twice):
    options = {"engine": "embedded", "programs": 1000, "seed": 7, "jobs": 1, "out": None}
    plain, loud = twice(lambda: outcome(foldcheck.fuzz("math", **options)))
    assert plain == loud


def test_verify_tells_a_meaning_that_raises(twice, monkeypatch):
    monkeypatch.setitem(declared_by_users, "loud.copy", None)

    class Copy(foldcheck.Op, name="loud.copy"):
        T = same_type(IntLike)
        value, copy = operand(T), result(T)

        def meaning(self, ctx, value):
            raise KeyError

        def fold(self, constants):
            return self.value

    def message():
        with pytest.raises(AssertionError) as failure:
            foldcheck.verify(Copy, examples=1, seed=0, out=None)
        return str(failure.value)

    assert all(text.startswith("loud.copy: its meaning raised") for text in twice(message))
