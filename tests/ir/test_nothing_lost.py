"""Reading keeps all that a text says."""

import pytest

import foldcheck
from foldcheck.ir import read_program


def holding(op, before="", after=""):
    return (
        f'{before}\n"func.func"() <{{function_type = () -> (), sym_name = "f"}}> ({{\n'
        f'  {op} // a comment\n  "func.return"() : () -> ()\n}}) : () -> ()\n{after}\n'
    )


def using(attribute, before="", after=""):
    return holding(f'"my.op"() {{a = {attribute}}} : () -> ()', before, after)


BLOB = '{-# dialect_resources: { builtin: { blob: "0x010000000X" } } #-}'
DECLARATION = (
    '"func.func"() <{function_type = () -> (), sym_name = "e", sym_visibility = "private"}> ({})'
)
TEXTS = {
    "url": using("#my.url<http://X>"),
    "nested url": using('#my.a<(b) -> <"c", d://X>>'),
    "url in a type": using("!my.url<http://X>"),
    "url in an alias": using("#a", "#a = #my.url<http://X>"),
    "string": using('"a // ----- X"'),
    "number as properties": holding('"my.op"() <X> : () -> ()'),
    "list as properties": holding('"my.op"() <[X, "a"]> {b} : () -> ()'),
    "shadowed": holding('"my.op"() <{a = 0}> {a = X} : () -> ()'),
    "location": using('loc("X.c":1:1)'),
    "nested location": using("#b", '#a = loc("X.c":1:1)\n#b = loc(callsite(#a at "b":1:1))'),
    "long alias": using("#a", "#a = [\n0,\nX]"),
    "alias of digits": using("#my.a<#0>", "#0 = X : i32"),
    "alias of a sign": using("#my.a<#$a>", "#$a = X : i32"),
    "alias after an op": using("#my.a<#a>", f"{DECLARATION} : () -> () #a = X : i32"),
    "no alias in a body": using(
        "#my.a<#a>", f"#a = X : i32\n{DECLARATION} {{my.b = #my.b<#a = 0>}} : () -> ()"
    ),
    "resource": using("dense_resource<blob> : tensor<1xi8>", after=BLOB),
}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_a_difference_survives_reading_and_printing(text):
    first, second = (read_program(text.replace("X", digit)) for digit in "12")
    assert not first.same_as(second)
    assert read_program(str(first)).same_as(first)


def test_the_number_of_a_result_is_no_alias():
    ops = '%r:2 = "my.two"() : () -> (i8, i8)\n"my.op"(%r#1) : (i8) -> ()'
    assert read_program(holding(ops, "#1 = 5")).same_as(read_program(holding(ops)))


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_a_difference_survives_a_binary(compared_files, opt22, tmp_path, text):
    (row,) = compared_files(text.replace("X", "1"), text.replace("X", "2"))
    assert row.verdict in ("unsupported", "wrong")
    (tmp_path / "printed.mlir").write_text(str(read_program(text.replace("X", "1"))))
    report = foldcheck.compare(tmp_path / "printed.mlir", tmp_path / "before.mlir", engine=opt22)
    assert report.counts == {"unchanged": 1}


@pytest.mark.parametrize(
    ("one", "other"),
    [("mlir_reproducer", "ignored_options"), ("mlir_reproducer: {", "ignored_options: {")],
)
def test_no_word_in_a_string_is_replaced(compared_files, one, other):
    (row,) = compared_files(using(f'"{one}"'), using(f'"{other}"'))
    assert row.verdict in ("unsupported", "wrong")


def test_a_resource_is_not_put_into_a_string():
    program = read_program(using('"dense_resource<blob>"', after=BLOB.replace("X", "1")))
    assert "dense_resource<blob>" in str(program)
