import shlex
import subprocess
import sys
from itertools import count
from pathlib import Path
from types import ModuleType

import pytest

import foldcheck
from foldcheck import IN_PLACE, KEEP, FoldResults, IntLike, operand, operands, result, same_type
from foldcheck.dialects import AnyAttribute, attribute
from foldcheck.engines.embedded import EmbeddedEngine, timing
from foldcheck.ir import I8, I32, Operation, integer_attr
from foldcheck.reduce import rounds

EXAMPLE = Path(__file__).parents[3] / "examples" / "wide_mul.py"


def add_op(name="demo.add", **members):
    """An op class that adds, with these methods."""
    T = same_type(IntLike)
    fields = {"lhs": operand(T), "rhs": operand(T), "total": result(T), "__module__": __name__}
    fields["meaning"] = lambda self, ctx, lhs, rhs: lhs + rhs
    return type("Add", (foldcheck.Op,), fields | members, name=name)


def plus_zero(self, constants):
    return self.lhs if constants.rhs and constants.rhs.is_zero else None


def failure(subject, **options):
    with pytest.raises(AssertionError) as raised:
        foldcheck.verify(subject, **options)
    return raised.value


def test_a_right_fold_passes_and_its_rewrites_are_counted():
    report = foldcheck.verify(add_op(fold=plus_zero))
    assert report.passed
    assert report.counts["proved"] > 20
    assert f"fold fired {report.tally.rewritten['demo.add']} times" in report.notes[0]


def only_if(condition):
    """A fold to the left operand, which is wrong."""
    return lambda self, constants: self.lhs if condition(self, constants.rhs) else None


@pytest.mark.parametrize(
    "condition",
    [
        lambda op, c: c and c.is_one and c.width == 1,
        lambda op, c: c and c.is_all_ones and c.width == 64,
        lambda op, c: c and c.is_one and c.width == 13,
        lambda op, c: c and c.width > 2 and c.bits == 1 << (c.width - 1),
        lambda op, c: c and c.is_one and op.total.type.text == "index",
        lambda op, c: c and c.is_one and op.total.type.text.startswith("vector"),
        lambda op, c: c and not c.is_splat and c.lanes and c.lanes[0] == 1,
        lambda op, c: op.lhs is op.rhs,
        lambda op, c: op.lhs.owner and op.lhs.owner.name == "demo.add",
    ],
    ids=["i1", "i64", "i13", "minimum", "index", "vector", "first lane", "repeated", "chain"],
)
@pytest.mark.parametrize("seed", [1, 2])
def test_a_fold_that_is_wrong_in_one_corner_is_caught(condition, seed):
    (finding,) = failure(add_op(fold=only_if(condition)), seed=seed).report.findings
    assert finding.kind == "wrong"


MAGIC = {"prime": 1_000_003}


def is_magic(constant):
    return constant.bits == MAGIC["prime"]


def feeds(op, number):
    inner = op.lhs.owner and op.lhs.owner.name == "demo.add"
    constant = inner and foldcheck.constant_of(op.lhs.owner.operands[1])
    return constant and constant.bits == number


@pytest.mark.parametrize(
    "condition",
    [
        lambda op, c: c and c.bits == int("42"),
        lambda op, c: c and c.bits == int("42") and foldcheck.constant_of(op.lhs),
        lambda op, c: c and c.signed == -31_337,
        lambda op, c: c and c.bits == 4242 and c.width == 23,
        lambda op, c: c and c.bits == 4242 and op.total.type.text == "index",
        lambda op, c: c and c.is_splat and 5000 < c.bits < 5002,
        lambda op, c: c and is_magic(c),
        lambda op, c: c and c.bits == 777 and feeds(op, 999),
    ],
    ids=["byte", "constants", "negative", "width", "index", "between", "helper", "chain"],
)
def test_a_fold_that_is_wrong_at_one_constant_is_caught(condition):
    (finding,) = failure(add_op(fold=only_if(condition)), seed=1).report.findings
    assert finding.kind == "wrong"


def test_a_float_that_the_class_names_is_tried():
    T = same_type(foldcheck.FloatLike)

    def fold(self, constants):
        c = constants.rhs
        is_it = c and c.is_splat and c.type.element.format.decode(c.bits) == self.limit
        return self.lhs if is_it else None

    fields = {"lhs": operand(T), "rhs": operand(T), "total": result(T), "limit": 1234.5}
    subject = add_op(**fields, fold=fold, meaning=lambda self, ctx, lhs, rhs: rhs)
    assert "wrong: demo.add" in str(failure(subject, seed=1))


def test_a_meaning_that_raises_is_placed_in_the_user_s_file():
    def meaning(self, ctx, lhs, rhs):
        return lhs if lhs == rhs else rhs

    assert "TypeError at test_verify.py:" in str(failure(add_op(fold=plus_zero, meaning=meaning)))


def test_an_operand_made_by_another_op_of_the_dialect_is_tried():
    add_op("demo.sum", fold=lambda self, constants: 1 / 0)
    after_sum = only_if(lambda op, c: op.lhs.owner and op.lhs.owner.name == "demo.sum")
    (finding,) = failure(add_op(fold=after_sum)).report.findings
    assert (finding.kind, finding.ops) == ("wrong", ["demo.sum", "demo.add"])


def swap(op):
    op.lhs, op.rhs = op.rhs, op.lhs


def rename_producer(self, constants):
    if constants.rhs:
        self.rhs.owner.attributes["note"] = integer_attr(1)
        return IN_PLACE
    return None


def narrow(self, constants):
    source = self.lhs.owner
    if source and source.name == "arith.extui":
        self.lhs = source.operands[0]
        return IN_PLACE
    return None


@pytest.mark.parametrize(
    ("fold", "kind", "rule"),
    [
        (lambda self, c: c.rhs and c.rhs.bits + 0 and None, "crash", None),
        (lambda self, c: swap(self) or IN_PLACE, "hang", None),
        (lambda self, c: sys.exit(), "crash", None),
        (narrow, "invalid", None),
        (lambda self, c: False if self.lhs.type is I8 else None, "violation", "result-slot-kinds"),
        (lambda self, c: swap(self), "violation", "result-failure-is-pure"),
        (lambda self, c: swap(self) or self.lhs, "violation", "result-in-place-is-reported"),
        (rename_producer, "violation", "result-in-place-is-local"),
        (lambda self, c: FoldResults(self.lhs, KEEP), "violation", "error-slot-count"),
        (lambda self, c: integer_attr(0, I32), "violation", "error-constant-type"),
        (lambda self, c: "zero", "violation", "result-slot-kinds"),
        (
            lambda self, c: Operation("arith.addi", [self.lhs, self.rhs], [self.lhs.type]).result,
            "violation",
            "tryfold-creates-nothing",
        ),
    ],
)
def test_a_fold_that_breaks_the_protocol_is_a_finding_even_with_no_meaning(fold, kind, rule):
    subject = add_op(fold=fold, meaning=None)
    (finding,) = failure(subject, producers="arith.extui").report.findings
    assert (finding.kind, finding.rule) == (kind, rule)


def test_a_fold_that_never_returns_is_a_hang(monkeypatch):
    def fold(self, constants):
        while self.lhs is self.rhs:
            pass

    monkeypatch.setattr(timing, "_FIRST_HANG_SECONDS", 0.2)
    monkeypatch.setattr(timing, "_LATER_HANG_SECONDS", 0.005)
    assert failure(add_op(fold=fold)).report.findings[0].kind == "hang"


def test_an_op_with_no_meaning_says_what_was_checked():
    (note,) = foldcheck.verify(add_op(fold=plus_zero, meaning=None)).notes
    assert "no meaning" in note


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"fold": lambda self, constants: None}, "fold never fired"),
        ({"fold": plus_zero, "pattern_idle": lambda self, rewriter: None}, "never fired"),
        ({}, "no fold and no pattern"),
        ({"fold": plus_zero, "meaning": lambda self, ctx, a, b: a.plus(b)}, "AttributeError"),
    ],
)
def test_a_run_that_checked_nothing_fails(members, message):
    error = failure(add_op(**members))
    assert message in str(error)
    assert not error.report.passed


wrong_fold = only_if(lambda op, c: c and c.is_one)


def test_a_misspelt_or_missing_meaning_fails_unless_it_is_waived():
    class Add(foldcheck.Op, name="demo.add"):
        lhs, rhs, total = operand(I8), operand(I8), result(I8)
        fold = wrong_fold

    class Misspelt(Add):
        def meening(self, ctx, lhs, rhs):
            return lhs + rhs

    class Waived(Add):
        meaning = None

    class StillWaived(Waived):
        pass

    assert "it has no `meaning`, so" in str(failure(Add, examples=5))
    assert "(only `meening`)" in str(failure(Misspelt, examples=5))
    assert foldcheck.verify(StillWaived, examples=5).passed


def always_undefined(self, ctx, lhs, rhs):
    ctx.undefined_if(lhs.eq(lhs).bits)
    return lhs + rhs


def always_poison(self, ctx, lhs, rhs):
    return (lhs + rhs).poison_if(rhs.ule(rhs))


@pytest.mark.parametrize("meaning", [always_undefined, always_poison])
def test_a_meaning_that_allows_any_fold_fails(meaning):
    error = failure(add_op(fold=wrong_fold, meaning=meaning), examples=5, producers="arith.addi")
    assert "any fold would pass" in str(error)
    assert error.report.exit_status == 3


def test_one_result_that_is_always_poison_fails():
    subject = add_op(
        carry=result(I8),
        lhs=operand(I8),
        rhs=operand(I8),
        total=result(I8),
        meaning=lambda *given: (given[2] + given[3], always_poison(*given)),
        fold=lambda self, c: FoldResults(self.lhs, 7) if c.rhs and c.rhs.is_zero else None,
    )
    assert "any fold would pass" in str(failure(subject, examples=5))


def test_a_fold_may_use_undefined_behaviour_and_the_report_counts_it():
    def meaning(self, ctx, lhs, rhs):
        ctx.undefined_if(rhs.eq(1).bits)
        return lhs + rhs

    (note,) = foldcheck.verify(add_op(fold=wrong_fold, meaning=meaning), examples=5).notes
    assert "the input was always undefined or poison in" in note


def test_the_proofs_of_other_folds_do_not_stand_for_one_that_was_never_judged():
    def pattern(self, rewriter):
        if self.lhs is self.rhs:
            return rewriter.create("other.op", [self.lhs] * 2, [self.lhs.type]).result
        return None

    add_op("other.op", meaning=None)
    error = failure(add_op(fold=plus_zero, pattern=pattern), examples=5)
    assert "pattern fired, and no rewrite could be judged" in str(error)


def test_a_fold_of_an_op_that_cannot_be_generated_fails_its_dialect():
    no_options = attribute(AnyAttribute)
    hidden = add_op("demo.hidden", fold=wrong_fold, note=no_options)
    error = failure([add_op(fold=plus_zero), hidden], examples=5)
    assert "demo.hidden: fold never ran" in str(error)


def rewriting_to(name):
    def pattern(self, rewriter):
        return rewriter.create(name, [self.rhs, self.lhs], [self.total.type]).result

    return add_op(pattern=pattern)


def test_patterns_are_judged():
    assert foldcheck.verify(rewriting_to("arith.addi")).passed
    assert failure(rewriting_to("arith.ori")).report.findings[0].kind == "wrong"
    assert failure(rewriting_to("demo.add")).report.findings[0].kind == "hang"


def test_a_variadic_operand_has_its_constants_by_name():
    class Sum(foldcheck.Op, name="demo.sum"):
        # A tuple has a method of this name.
        index, total = operands(I8), result(I8)

        def meaning(self, ctx, terms):
            return sum(terms[1:], terms[0])

        def fold(self, constants):
            return self.index[0] if all(c and c.is_zero for c in constants.index[1:]) else None

    assert foldcheck.verify(Sum).passed


def test_a_whole_dialect_reports_each_wrong_op():
    dialect = ModuleType("demo")
    dialect.Right = add_op(fold=plus_zero)
    dialect.Plain = add_op("demo.plain")
    assert len(foldcheck.verify(dialect).notes) == 2
    dialect.Wrong = add_op("demo.wrong", fold=only_if(lambda op, c: c))
    assert "demo.plain: nothing to check" in str(failure(dialect))
    for subject in ("demo", [dialect.Right, dialect.Wrong]):
        assert [finding.ops for finding in failure(subject).report.findings] == [["demo.wrong"]]


def test_a_class_is_verified_though_a_later_one_took_its_name():
    first = add_op(fold=plus_zero)
    add_op(meaning=lambda self, ctx, lhs, rhs: lhs * rhs)
    assert foldcheck.verify(first).passed


def test_the_same_seed_gives_the_same_run():
    subject = add_op(fold=plus_zero)
    assert foldcheck.verify(subject, seed=3).notes == foldcheck.verify(subject, seed=3).notes


@pytest.mark.parametrize("subject", [42, "arit", []])
def test_a_bad_subject_gets_one_message(subject):
    with pytest.raises(foldcheck.FoldcheckError):
        foldcheck.verify(subject)


def test_the_message_of_a_script_holds_a_command_that_replays_it():
    Path("script.py").write_text(
        EXAMPLE.read_text().replace("lhs, KEEP", "lhs, 0") + "test_wide_mul()"
    )
    first = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    command = shlex.split(first.stderr.split("\n  foldcheck ")[1])
    again = subprocess.run(
        [sys.executable, "-m", "foldcheck", *command], capture_output=True, text=True
    )
    assert "1 : i8" in first.stderr
    assert again.returncode == 1, again.stderr
    assert "wrong: demo.wide_mul" in again.stdout


def test_fuzz_runs_the_folds_in_a_file():
    Path("wrong.py").write_text(EXAMPLE.read_text().replace("lhs, KEEP", "lhs, 0"))
    report = foldcheck.fuzz("wrong.py:WideMul", programs=300, seed=1, jobs=1)
    assert report.findings[0].ops == ["demo.wide_mul"]


def test_a_binary_is_verified_on_its_own_folds(opt22):
    report = foldcheck.verify("index.add", engine=opt22)
    assert report.tally.rewritten["index.add"] > 100


def test_an_op_whose_programs_the_engine_refuses_fails_beside_one_that_folds(opt22):
    class Misdeclared(foldcheck.Op, name="llvm.intr.exp10"):
        value, out = operand(IntLike), result(IntLike)

        def meaning(self, ctx, value):
            return value

    with pytest.raises(AssertionError, match=r"llvm\.intr\.exp10: the engine refused"):
        foldcheck.verify(["index.add", Misdeclared], engine=opt22, examples=2, seed=0, out=None)


def test_an_engine_that_raises_after_some_programs_loses_work(monkeypatch):
    fold, calls = EmbeddedEngine.fold, count()
    monkeypatch.setattr(
        EmbeddedEngine, "fold", lambda *given: 1 / 0 if next(calls) > 600 else fold(*given)
    )
    error = failure(add_op(fold=plus_zero))
    assert "got no verdict: internal error: ZeroDivisionError" in str(error)
    assert error.report.judged and error.report.exit_status == 3


def test_an_interrupt_while_shrinking_keeps_the_finding(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rounds, "_answers", interrupt)
    with pytest.raises(KeyboardInterrupt) as raised:
        foldcheck.verify(add_op(fold=lambda self, constants: self.lhs))
    (finding,) = raised.value.report.findings
    assert finding.kind == "wrong" and finding.file.exists()
