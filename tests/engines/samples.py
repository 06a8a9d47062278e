"""Programs that real releases of `mlir-opt` fold, refuse, break, crash on or never finish."""

from foldcheck.ir import Program, read_program


def function(body, arguments="%x: i8", type="(i8) -> i8", name="f", extra=""):
    label = f"^bb0({arguments}):" if arguments else ""
    return read_program(
        f'"func.func"() ({{\n{label}\n{body}\n}}) '
        f'{{function_type = {type}, sym_name = "{name}"{extra}}} : () -> ()'
    )


def binary(op, constant, **options):
    return function(
        f"""%c = "arith.constant"() {{value = {constant} : i8}} : () -> i8
        %r = "arith.{op}"(%x, %c) : (i8, i8) -> i8
        "func.return"(%r) : (i8) -> ()""",
        **options,
    )


def sum_of(a, b):
    return function(
        f"""%a = "arith.constant"() {{value = {a} : i32}} : () -> i32
        %b = "arith.constant"() {{value = {b} : i32}} : () -> i32
        %r = "arith.addi"(%a, %b) : (i32, i32) -> i32
        "func.return"(%r) : (i32) -> ()""",
        "",
        "() -> i32",
    )


def crashing(type="i8"):
    return function(
        f"""%p = "ub.poison"() {{value = #ub.poison}} : () -> {type}
        %c = "arith.constant"() {{value = 1 : {type}}} : () -> {type}
        %s, %o = "arith.addui_extended"(%p, %c) : ({type}, {type}) -> ({type}, i1)
        "func.return"(%s, %o) : ({type}, i1) -> ()""",
        "",
        f"() -> ({type}, i1)",
    )


def invalid():
    return function(
        """%c = "arith.constant"() {value = 1 : index} : () -> index
        %l, %h = "arith.mulsi_extended"(%x, %c) : (index, index) -> (index, index)
        "func.return"(%h) : (index) -> ()""",
        "%x: index",
        "(index) -> index",
    )


def hanging():
    return function(
        """"builtin.module"() ({
          %c = "arith.constant"() {value = 1 : i8} : () -> i8
          %r = "arith.addi"(%r, %c) : (i8, i8) -> i8
        }) : () -> ()
        "func.return"(%x) : (i8) -> ()"""
    )


def ill_typed():
    return function('%r = "arith.addf"(%x, %x) : (i8, i8) -> i8\n"func.return"(%r) : (i8) -> ()')


def outcome(answer):
    return "folded" if isinstance(answer, Program) else answer.verdict.value


def op_names(program):
    return [op.name for op in program.function.walk()]
