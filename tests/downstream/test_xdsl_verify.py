import pytest

import foldcheck

pytest.importorskip("xdsl")

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr, i8
from xdsl.interfaces import HasCanonicalizationPatternsInterface, HasFolderInterface
from xdsl.interpreter import InterpreterFunctions, impl, register_impls
from xdsl.ir import Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import (
    IRDLOperation,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.pattern_rewriter import RewritePattern
from xdsl.traits import ConstantLike, Pure

from foldcheck.engines.xdsl.dialects import ops_of
from foldcheck.engines.xdsl.signatures import instances_of


def difference(label, fold, type=i8):
    """An op for `lhs - rhs`, with this folder."""

    @irdl_op_definition
    class Difference(IRDLOperation, HasFolderInterface):
        name = f"{label}.difference"
        lhs, rhs, out = operand_def(type), operand_def(type), result_def(type)
        traits = traits_def(Pure())

        def fold(self):
            return fold(self)

    return Difference


def to_zero(op):
    return (IntegerAttr(0, i8),) if op.lhs is op.rhs else None


def to_lhs(op):
    return (op.lhs,) if op.lhs is op.rhs else None


def subtract(ctx, a, b):
    return a - b


def verify(subject, **options):
    return foldcheck.verify(subject, examples=10, seed=0, **options)


def test_a_given_meaning_proves_and_refutes():
    assert verify(difference("right", to_zero), meaning=subtract).tally.counts["proved"]
    with pytest.raises(AssertionError, match=r"wrong: wrong\.difference"):
        verify(difference("wrong", to_lhs), meaning=subtract)


def test_a_number_that_the_folder_mentions_is_tried():
    def fold(op):
        constant = ConstantLike.get_constant_value(op.rhs)
        return (op.lhs,) if constant is not None and constant.value.data in (0, 42) else None

    with pytest.raises(AssertionError, match="42 : i8"):
        verify(difference("magic", fold), meaning=subtract)


def test_a_list_and_a_file_are_subjects(examples):
    assert len(verify([arith.AndIOp, arith.OrIOp]).notes) == 2
    with pytest.raises(AssertionError, match=r"wrong: pixel\.average"):
        verify(examples / "xdsl_dialect.py")


def test_the_interpreter_stands_in_for_a_meaning():
    right, wrong = difference("run_right", to_zero), difference("run_wrong", to_lhs)

    @register_impls
    class Functions(InterpreterFunctions):
        @impl(right)
        def run_right(self, interpreter, op, args):
            return (IntegerAttr(args[0].value.data - args[1].value.data, i8, truncate_bits=True),)

        @impl(wrong)
        def run_wrong(self, interpreter, op, args):
            return (args[0].value.data - args[1].value.data,)

    counts = verify(right).tally.counts
    assert counts["tested"]
    with pytest.raises(AssertionError, match="xDSL's interpreter"):
        verify(wrong)


def test_an_exception_is_found_with_no_meaning():
    with pytest.raises(AssertionError, match=r"(?s)crash.*ZeroDivisionError"):
        verify(difference("raising", lambda op: 1 // (op.lhs is not op.rhs) and None))


def swapped(op):
    op.operands = [op.rhs, op.lhs]


def to_new_op(op):
    return (arith.SubiOp(op.lhs, op.rhs).result,)


@pytest.mark.parametrize(
    ("fold", "rule"),
    [(swapped, "result-failure-is-pure"), (to_new_op, "tryfold-creates-nothing")],
)
def test_a_fold_that_changes_the_ir_breaks_a_rule(fold, rule):
    with pytest.raises(AssertionError, match=f"violation: {rule}"):
        verify(difference(fold.__name__, fold))


def test_a_dialect_s_own_type_comes_from_the_pool():
    @irdl_attr_definition
    class Cents(ParametrizedAttribute, TypeAttribute):
        name = "money.cents"

    op = difference("money", to_lhs, Cents())
    with pytest.raises(AssertionError, match="pass the dialect's own as `types`"):
        verify(op)
    with pytest.raises(AssertionError, match=r"wrong: money\.difference"):
        verify(op, types={Cents(): i8}, meaning=subtract)


def test_patterns_are_checked_and_attributes_reach_the_meaning():
    class Merge(RewritePattern):
        def match_and_rewrite(self, op, rewriter):
            inner = op.input.owner
            if isinstance(inner, Offset):
                total = IntegerAttr(op.by.value.data | inner.by.value.data, i8)
                merged = Offset.create(
                    operands=[inner.input], result_types=[i8], properties={"by": total}
                )
                rewriter.replace(op, merged)

    @irdl_op_definition
    class Offset(IRDLOperation, HasCanonicalizationPatternsInterface):
        name = "merging.offset"
        input, out, by = operand_def(i8), result_def(i8), prop_def(IntegerAttr)

        @classmethod
        def get_canonicalization_patterns(cls):
            return (Merge(),)

    Offset.traits.add_trait(Pure())
    assert verify(Offset, meaning=lambda ctx, x, *, by: x | by).tally.counts["proved"]
    with pytest.raises(AssertionError, match=r"wrong: merging\.offset"):
        verify(Offset, meaning=lambda ctx, x, *, by: x + by)


def test_xdsl_s_own_ops_need_no_code():
    assert verify(arith.AndIOp).tally.counts["proved"]
    with pytest.raises(AssertionError, match=r"invalid: arith\.muli"):
        foldcheck.verify(arith.MuliOp, seed=0)
    with pytest.raises(AssertionError, match="nothing to check, since it has no folder"):
        verify(arith.MulUIExtendedOp)


def test_a_dialect_names_the_ops_that_have_nothing_to_check():
    @irdl_op_definition
    class Plain(IRDLOperation):
        name = "some.plain"

    folded = difference("some", to_zero)
    report = verify(Dialect("some", [folded, Plain]), meaning={folded: subtract})
    assert "some.plain: nothing to check" in report.notes[-1]


def test_a_missing_meaning_fails_unless_it_is_waived():
    op = difference("meaningless", to_lhs)
    with pytest.raises(AssertionError, match="it has no `meaning`"):
        verify(op)
    assert verify(op, meaning={op: None}).passed


def test_every_arith_class_has_instances():
    assert [cls.name for cls in ops_of(arith.Arith) if not instances_of(cls)] == []


def test_the_example_is_found_by_fuzz_and_replays(examples):
    file = examples / "xdsl_dialect.py"
    report = foldcheck.fuzz(file, engine="xdsl", programs=200, seed=0, jobs=1)
    assert {finding.kind for finding in report.findings} == {"wrong"}
    again = foldcheck.replay(report.findings[0].file, dialects=file)
    assert [row.verdict for row in again.results] == ["wrong"]


def test_an_op_that_could_not_be_generated_fails_its_dialect():
    @irdl_attr_definition
    class Opaque(ParametrizedAttribute, TypeAttribute):
        name = "partly.opaque"

    unreachable = difference("partly.other", to_lhs, Opaque())
    dialect = Dialect("partly", [difference("partly", to_zero), unreachable], [])
    meanings = dict.fromkeys(dialect.operations, subtract)
    with pytest.raises(AssertionError, match=r"partly\.other\.difference: "):
        verify(dialect, meaning=meanings)
