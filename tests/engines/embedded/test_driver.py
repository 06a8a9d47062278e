"""The greedy driver, on ops whose folds the tests declare."""

import pytest

from foldcheck.engines.embedded import EmbeddedEngine
from foldcheck.engines.embedded.rulebook import OpRules
from foldcheck.errors import FoldcheckError
from foldcheck.ir import I8, integer_attr, read_program
from foldcheck.oracles.invariants.probes import summary
from foldcheck.protocol.fold_engine import Form, Hook


def function(*lines):
    body = "\n".join(lines)
    return read_program(
        f'"func.func"() ({{\n^bb0(%x: i8):\n{body}\n}})'
        ' {function_type = (i8) -> (), sym_name = "f"} : () -> ()'
    )


def op(results, name, *operands, extra=""):
    count = len(results.split(",")) if results else 0
    types = f"({', '.join(['i8'] * len(operands))}) -> ({', '.join(['i8'] * count)})"
    return f'{results}{" = " * bool(count)}"{name}"({", ".join(operands)}) {extra} : {types}'


def constant(result, value):
    return op(result, "arith.constant", extra=f"{{value = {value} : i8}}")


def region(*lines):
    return "({\n" + "\n".join(lines) + "\n})"


def use(*values):
    return op("", "test.use", *values)


def folded(*lines, engine=None, **options):
    program = function(*lines)
    text = str(program)
    (after,) = (engine or EmbeddedEngine(**options)).fold([program])
    assert str(program) == text
    return summary(after)


def test_a_partial_fold_replaces_one_result_and_keeps_the_op():
    lines = constant("%c", 1), op("%lo, %hi", "arith.mulsi_extended", "%c", "%x"), use("%lo", "%hi")
    assert folded(*lines) == "%0 = constant 1; %1, %2 = mulsi_extended(x, %0); use(x, %2)"


def test_replacing_an_unused_result_is_no_progress():
    engine = EmbeddedEngine()
    lines = constant("%c", 1), op("%lo, %hi", "arith.mulsi_extended", "%x", "%c"), use("%hi")
    assert folded(*lines, engine=engine) == summary(function(*lines))
    assert not engine.rulebook.applied


CHAIN = constant("%c", 3), op("%a", "arith.muli", "%x", "%c"), op("%b", "arith.muli", "%a", "%c")


def test_a_pattern_creates_ops():
    assert folded(*CHAIN, use("%b")) == "%0 = constant 9; %1 = muli(x, %0); use(%1)"


@pytest.mark.parametrize(
    "options", [{"folds_only": True}, {"pipeline": "--canonicalize=enable-patterns=NONE"}]
)
def test_folds_only_runs_no_pattern(options):
    assert folded(*CHAIN, use("%b"), **options).count("muli") == 2


def test_dead_ops_go_unless_they_may_have_effects():
    lines = op("%a", "arith.divui", "%x", "%x"), op("%b", "test.unknown"), use()
    assert folded(*lines) == "%0 = unknown(); use()"


def test_equal_constants_merge_but_not_into_a_region_that_may_be_isolated():
    inner = op("", "test.isolated", extra=region(constant("%i", 5), use("%i")))
    after = folded(constant("%a", 5), constant("%b", 5), inner, use("%a", "%b"))
    assert after == "%0 = constant 5; isolated(); %1 = constant 5; use(%1); use(%0, %0)"


def test_a_replacement_reaches_a_block_that_stands_before_its_definition():
    lines = (
        '"cf.br"()[^bb2] : () -> ()',
        "^bb1:",
        use("%d"),
        "^bb2:",
        op("%d", "arith.subi", "%x", "%x"),
        '"cf.br"()[^bb1] : () -> ()',
        "^bb3:",
        use("%x"),
    )
    assert folded(*lines) == "br(); use(%0); %0 = constant 0; br()"


def test_ops_that_use_each_other_in_a_graph_region_settle():
    cycle = op("%a", "arith.addi", "%b", "%z"), op("%b", "arith.addi", "%a", "%z")
    graph = op("", "test.graph_region", extra=region(constant("%z", 0), *cycle, use("%a")))
    after = folded(graph, use())
    assert after == "graph_region(); %0 = constant 0; %1 = addi(%1, %0); use(%1); use()"


def with_vector_fold(slots_of):
    engine = EmbeddedEngine()
    hook = Hook(Form.VECTOR, lambda op, constants, slots: slots.extend(slots_of(op)) or True)
    engine.rulebook["test.two"] = OpRules(engine.rulebook["test.two"].hooks._replace(fold=hook), {})
    return engine


def test_a_chain_is_followed_even_through_a_dead_result():
    engine = with_vector_fold(lambda op: [op.results[1], integer_attr(7, I8)])
    assert folded(op("%a, %b", "test.two"), use("%a"), engine=engine) == "%0 = constant 7; use(%0)"


def test_results_that_replace_each_other_are_kept():
    lines = op("%a, %b", "test.two"), use("%a", "%b")
    engine = with_vector_fold(lambda op: op.results[::-1])
    assert folded(*lines, engine=engine) == summary(function(*lines))


def test_a_long_chain_needs_no_recursion():
    sums = [op(f"%v{n + 1}", "arith.addi", "%c", f"%v{n}") for n in range(3000)]
    lines = constant("%c", 1), op("%v0", "arith.ori", "%x", "%x"), *sums, use("%v3000")
    assert folded(*lines) == f"%0 = constant {3000 % 256}; %1 = addi(x, %0); use(%1)"


def test_a_misspelt_fault_and_a_foreign_pipeline_get_advice():
    with pytest.raises(FoldcheckError, match="did you mean and-one"):
        EmbeddedEngine("and-on")
    with pytest.raises(FoldcheckError, match="--engine"):
        EmbeddedEngine(pipeline="--cse")
