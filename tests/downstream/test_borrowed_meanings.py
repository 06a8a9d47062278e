"""A borrowed meaning gives no verdict that the real one would not."""

import pytest

import foldcheck
from foldcheck.downstream.harnesses import with_carriers
from foldcheck.ir import I32, INDEX, read_program

BUFFERS = "--tosa-to-arith --one-shot-bufferize=bufferize-function-boundaries"


@pytest.fixture
def verdicts(opt22, save):
    def run(before, after, engine=opt22, **options):
        paths = save(before), save(after, "b.mlir")
        report = foldcheck.compare(*paths, engine=engine, out=None, jobs=1, **options)
        return [row.verdict for row in report.results]

    return run


def constants(name, numbers, returned):
    type = "tensor<2xi32>"
    lines = [
        f'%{n} = "tosa.const"() <{{values = dense<[{n}, 0]> : {type}}}> : () -> {type}'
        for n in numbers
    ]
    return "\n".join(
        [f"func.func @{name}() -> {type} {{", *lines, f"return %{returned} : {type}", "}\n"]
    )


@pytest.mark.usefixtures("undeclared_tosa")
def test_symbols_of_lowered_ops_do_not_collide_in_any_batch(verdicts):
    numbers = range(1, 9)
    before = "".join(constants(f"f{n}", numbers, 1) for n in numbers)
    after = "".join(constants(f"f{n}", [n], n) for n in numbers)
    assert verdicts(before, after, lowering=BUFFERS) == ["proved", *["wrong"] * 7]


def test_an_op_with_a_meaning_is_not_retyped():
    program = read_program(""""func.func"() ({
    ^bb0(%x: index, %y: !my.size):
      %r = "arith.cmpi"(%x, %x) {predicate = 0 : i64} : (index, index) -> i1
      "func.return"(%r) : (i1) -> ()
    }) {function_type = (index, !my.size) -> i1, sym_name = "f"} : () -> ()""")
    assert with_carriers(program, {program.type.inputs[1]: I32}).type.inputs == (INDEX, I32)
    with pytest.raises(foldcheck.FoldcheckError, match=r"arith\.cmpi has a meaning"):
        with_carriers(program, {INDEX: I32})


@pytest.mark.parametrize(
    "attributes", ["overflow<nsw> {tag}", "overflow<nsw> {arith.tag}", "overflow<nsw> {llvm.tag}"]
)
def test_the_interpreter_finds_nothing_that_poison_excuses(verdicts, attributes):
    pytest.importorskip("xdsl")
    text = "func.func @f() -> i8 {{\n%m = arith.constant 127 : i8\n{} : i8\n}}"
    before = text.format(f"%r = arith.addi %m, %m {attributes} : i8\nreturn %r")
    (verdict,) = verdicts(before, text.format("return %m"), "xdsl")
    assert verdict in ("proved", "unsupported")
