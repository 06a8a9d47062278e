import inspect
import sys
from pathlib import Path

import pytest

import foldcheck
from foldcheck import Int, attribute, constant_of, integer, operand, operands, result
from foldcheck.ir import I8, I32, read_program


def op_class(name="demo.add", type=I8, **members):
    fields = {"lhs": operand(type), "rhs": operand(type), "total": result(type)}
    fields |= {"__module__": __name__, "meaning": lambda self, ctx, lhs, rhs: lhs + rhs}
    return foldcheck.Op.__class__("Add", (foldcheck.Op,), fields | members, name=name)


def plus_zero(self, constants):
    return self.lhs if constants.rhs and constants.rhs.is_zero else None


def failure(subject, **options):
    with pytest.raises(AssertionError) as raised:
        foldcheck.verify(subject, seed=1, **options)
    return raised.value


def line_of(function, text):
    lines, first = inspect.getsourcelines(function)
    return first + next(n for n, line in enumerate(lines) if text in line)


def never_called(constant):
    return constant.bits


def with_dead_code(self, constants):
    if constants.rhs and constants.rhs.width == 0:
        return never_called(constants.rhs)
    if self.lhs.type is not I8:  # pragma: no cover
        raise TypeError
    if self.rhs.type is I8:
        constants = list(constants)
    return self.lhs if constants[1] and constants[1].is_zero else None


def test_the_report_names_each_line_and_branch_that_was_never_reached():
    report = foldcheck.verify(op_class(fold=with_dead_code), examples=5, seed=1)
    dead = [line_of(never_called, "return"), line_of(with_dead_code, "return never")]
    one_way = line_of(with_dead_code, "self.rhs.type is I8")
    assert [line[1:] for line in report.unreached] == [*((n, False) for n in dead), (one_way, True)]
    places = ", ".join(f"test_guidance.py:{line}" for line in dead)
    assert f"demo.add: no program reached {places}" in report.notes


def test_a_fold_that_is_wholly_reached_has_no_such_line_and_a_tracer_stays():
    def tracer(*_):
        return None

    previous = sys.gettrace()
    sys.settrace(tracer)
    try:
        assert not foldcheck.verify(op_class(fold=plus_zero), examples=2, seed=1).unreached
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(previous)


def test_a_condition_of_many_parts_is_met_one_part_at_a_time():
    def fold(self, constants):
        a, b = self.lhs.owner, self.rhs.owner
        are_sums = a and b and a is not b and a.name == b.name == self.name
        c = are_sums and a.operands[0] is b.operands[1] and a.operands[1].owner
        is_it = c and c.name == self.name and c.operands[1] is b.operands[0]
        return self.lhs if is_it and constant_of(c.operands[0]) else None

    (finding,) = failure(op_class(fold=fold)).report.findings
    assert (finding.kind, str(finding.before).count("demo.add")) == ("wrong", 4)


SEED = """
"func.func"() ({
^bb0(%x: i32):
  %c = "arith.constant"() {value = 1000003 : i32} : () -> i32
  %0 = "demo.add"(%x, %c) : (i32, i32) -> i32
  "func.return"(%0) : (i32) -> ()
}) {function_type = (i32) -> i32, sym_name = "f"} : () -> ()
"""


def at_a_hidden_number(self, constants):
    is_it = constants.rhs and str(constants.rhs.bits) == "1000003"
    return self.lhs if is_it else plus_zero(self, constants)


def test_a_seed_reaches_what_the_search_does_not():
    subject = op_class(type=I32, fold=at_a_hidden_number)
    assert foldcheck.verify(subject, examples=2, seed=1).passed
    Path("seed.mlir").write_text("\ufeff" + SEED.replace("\n", "\r\n"))
    program = read_program(SEED)
    for seeds in ("seed.mlir", [Path()], program):
        assert "1000003" in str(failure(subject, seeds=seeds, out=None))
    assert program.same_as(read_program(SEED))


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        ("none.mlir", "there is no file"),
        (SEED, "read_program"),
        ([42], "a seed is a file"),
        (read_program(SEED.replace("demo.add", "arith.addi")), "no function in `seeds` has"),
        (read_program(SEED.replace("i32", "i64")), "does not fit its declaration"),
    ],
    ids=["missing", "text", "number", "other op", "invalid"],
)
def test_a_bad_seed_gets_one_message(seeds, message):
    with pytest.raises(foldcheck.FoldcheckError, match=message):
        foldcheck.verify(op_class(type=I32, fold=plus_zero), seeds=seeds)


def test_the_search_goes_on_past_a_known_finding():
    def one_fault(self, constants):
        return self.lhs if self.lhs is self.rhs else plus_zero(self, constants)

    def two_faults(self, constants):
        is_chain = self.lhs.owner and self.lhs.owner.name == self.name
        return self.rhs if is_chain else one_fault(self, constants)

    (first,) = failure(op_class(fold=one_fault), out="known").report.findings
    report = foldcheck.verify(op_class(fold=one_fault), known="known", examples=10, seed=2)
    assert report.passed and [finding.cause for finding in report.known] == [first.cause]
    (second,) = failure(op_class(fold=two_faults), known="known").report.findings
    assert str(second.before).count("demo.add") == 2


def test_a_sibling_that_always_crashes_hides_nothing_in_a_dialect():
    def after_sum(self, constants):
        return self.lhs if self.lhs.owner and self.lhs.owner.name == "demo.sum" else None

    ops = [op_class(fold=after_sum), op_class("demo.sum", fold=lambda self, constants: 1 / 0)]
    found = [(finding.kind, finding.ops) for finding in failure(ops).report.findings]
    assert found == [("wrong", ["demo.sum", "demo.add"]), ("crash", ["demo.sum"])]


def test_the_fault_of_an_op_that_only_makes_operands_is_a_note():
    report = foldcheck.verify(
        op_class(fold=plus_zero), engine="embedded:and-one", producers="arith.andi", seed=1
    )
    assert report.passed
    assert any(note.startswith("arith.andi: left out after a finding") for note in report.notes)


def test_rules_that_undo_each_other_are_still_a_hang():
    def becomes(name):
        return lambda self, r: r.create(name, [self.lhs, self.rhs], [I8]).result

    ops = [op_class(pattern=becomes("demo.sum")), op_class("demo.sum", pattern=becomes("demo.add"))]
    assert {finding.kind for finding in failure(ops, examples=2).report.findings} == {"hang"}


def test_a_variadic_operand_is_empty_unless_the_meaning_cannot_take_that():
    class Sum(foldcheck.Op, name="demo.sum"):
        terms, total = operands(I8), result(I8)

        def meaning(self, ctx, terms):
            return sum(terms, Int.of(0, 8))

        def fold(self, constants):
            return self.terms[0] if len(self.terms) < 2 else None

    class NeverEmpty(Sum):
        def meaning(self, ctx, terms):
            return sum(terms[1:], terms[0])

    assert "IndexError" in str(failure(Sum))
    assert "no variadic operand was left empty" in foldcheck.verify(NeverEmpty, examples=5).notes[0]


def test_shrinking_keeps_an_attribute_to_its_declared_values():
    fold = lambda self, constants: self.lhs  # noqa: E731
    subject = op_class(fold=fold, scale=attribute(integer(40, 24)))
    (finding,) = failure(subject).report.findings
    assert "scale = 40" in str(finding.before)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_wide_constant_is_tried_at_the_bounds_that_an_attribute_sets(seed):
    def fold(self, constants):
        is_slip = constants.rhs and constants.rhs.signed == -(self.period // 2) - 1
        return self.lhs if is_slip or (constants.rhs and constants.rhs.is_zero) else None

    subject = op_class(type=I32, fold=fold, period=attribute(integer(86400)))
    with pytest.raises(AssertionError, match="-43201"):
        foldcheck.verify(subject, seed=seed, out=None)


def test_a_declared_type_shrinks_beside_a_builtin_type_that_is_its_storage():
    class Count(foldcheck.CustomType, name="demo.count"):
        storage = foldcheck.parameter(I8, I32)

    class Literal(foldcheck.ConstantOp, name="demo.literal"):
        out = result(Count)

    class Widen(foldcheck.Op, name="demo.widen"):
        source, out = operand(Count), result(I32)

        def meaning(self, ctx, source):
            return source.zext(32)

        def fold(self, constants):
            return 0 if constants.source else None

    seed = read_program(""""func.func"() ({
      %c = "demo.literal"() {value = 5 : i32} : () -> !demo.count<i32>
      %0 = "demo.widen"(%c) : (!demo.count<i32>) -> i32
      "func.return"(%0) : (i32) -> ()
    }) {function_type = () -> i32, sym_name = "f"} : () -> ()""")
    (finding,) = failure([Literal, Widen], seeds=seed).report.findings
    assert "!demo.count<i8>" in str(finding.before)
