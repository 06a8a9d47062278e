"""Small programs in the generic form, so that tests on the embedded engine need no binary."""

from foldcheck.ir import read_program


def chain_text(type, *steps, name="f"):
    """`%x`, put through each `(op, constant)` or `(op, constant, flags)` in turn."""
    lines, last = [], "%x"
    for n, (op, constant, *flags) in enumerate(steps):
        flagged = f" {{overflowFlags = #arith.overflow<{flags[0]}>}}" if flags else ""
        lines += [
            f'%c{n} = "arith.constant"() {{value = {constant} : {type}}} : () -> {type}',
            f'%{n} = "arith.{op}"({last}, %c{n}){flagged} : ({type}, {type}) -> {type}',
        ]
        last = f"%{n}"
    body = "".join(f"  {line}\n" for line in [*lines, f'"func.return"({last}) : ({type}) -> ()'])
    attributes = f'{{function_type = ({type}) -> {type}, sym_name = "{name}"}}'
    return f'"func.func"() ({{\n^bb0(%x: {type}):\n{body}}}) {attributes} : () -> ()\n'


def chain(type, *steps):
    return read_program(chain_text(type, *steps))


AND_ONE = chain_text("i32", ("andi", 1), name="low_bit")
ADD_ZERO = chain_text("i32", ("addi", 0), name="same")
