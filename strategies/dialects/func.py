"""Generators for the `func` dialect."""

from foldcheck.dialects import AnyInteger, Builder, Discard
from foldcheck.dialects.func.functions import Return
from foldcheck.ir import Operation, SymbolAttr, Value, function_type, make_function, types_of
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import block_of


class Call(Generator, of="func.call"):
    def generate(self, builder: Builder) -> Operation:
        callee, arguments, value = _declare_callee(builder)
        return builder.emit(self.name, arguments, [value.type], {"callee": callee})


class Constant(Generator, of="func.constant"):
    lanewise = generated = False


class CallIndirect(Generator, of="func.call_indirect"):
    def generate(self, builder: Builder) -> Operation:
        if not builder.knows(Constant.name):
            raise Discard
        callee, arguments, value = _declare_callee(builder)
        type = function_type(tuple(types_of(arguments)), (value.type,))
        token = builder.emit(Constant.name, (), [type], {"value": callee}).result
        return builder.emit(self.name, [token, *arguments], [value.type])


def _declare_callee(builder: Builder) -> tuple[SymbolAttr, list[Value], Value]:
    """A function of one op: its name, arguments for it, and the value that it returns."""
    first = builder.value(AnyInteger)
    name = builder.draw.pick(("addi", "subi", "muli", "xori"))
    block = block_of([first.type] * 2)
    op = Operation(f"arith.{name}", block.arguments, [first.type])
    block.operations = [op, Operation(Return.name, op.results)]
    symbol = SymbolAttr(f"{name}_{first.type}")
    builder.declare(make_function(symbol.name, [block], op.results))
    return symbol, [first, builder.value(first.type)], op.result
