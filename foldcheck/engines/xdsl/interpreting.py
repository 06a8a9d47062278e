"""Runs programs in xDSL's interpreter, for ops that have no other meaning."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final

from xdsl import ir
from xdsl.dialects import builtin
from xdsl.interpreter import Interpreter, InterpreterFunctions
from xdsl.interpreters import register_implementations

from foldcheck.engines.xdsl.dialects import context, op_named
from foldcheck.engines.xdsl.isolation import isolated
from foldcheck.engines.xdsl.syntax import generic_text, parse_module, parse_value
from foldcheck.ir import Attribute, IntegerType, Type, integer_attr, parse_attribute
from foldcheck.protocol.engine import Failure

Outcome = tuple[Attribute, ...] | None
"""A function's results, or `None` if the interpreter raised."""

_SECONDS = 5.0
_INDEX_WIDTH: Final = 64


def _users_functions() -> Iterator[InterpreterFunctions]:
    """One of each class outside xDSL that `@register_impls` has completed, the newest last."""
    for cls in InterpreterFunctions.__subclasses__():
        if not cls.__module__.startswith("xdsl."):
            try:
                cls._impls()
                yield cls()
            except (TypeError, ValueError):
                continue


def _interpreter(module: builtin.ModuleOp) -> Interpreter:
    interpreter = Interpreter(module, index_bitwidth=_INDEX_WIDTH)
    register_implementations(interpreter, context())
    for functions in _users_functions():
        interpreter.register_implementations(functions, override=True)
    return interpreter


@cache
def _implemented(_: int) -> frozenset[type[ir.Operation]]:
    return frozenset(_interpreter(builtin.ModuleOp([]))._impls._impl_dict)


def can_interpret(op: str) -> bool:
    return op_named(op) in _implemented(len(InterpreterFunctions.__subclasses__()))


def outcomes(
    texts: Sequence[str], name: str, results: Sequence[Type], inputs: Sequence[Sequence[Attribute]]
) -> list[list[Outcome]] | None:
    """For each text, what its function `name` gives for each row of `inputs`."""

    def run(text: str) -> list[Outcome]:
        interpreter = _interpreter(parse_module(text))
        return [_call(interpreter, name, row, results) for row in inputs]

    answers = isolated(run, texts, lambda _: _SECONDS)
    finished = [answer for answer in answers if not isinstance(answer, Failure)]
    return finished if len(finished) == len(texts) else None


def _call(
    interpreter: Interpreter, name: str, row: Sequence[Attribute], types: Sequence[Type]
) -> Outcome:
    # The interpreter holds an `index` as an integer of its width.
    arguments = tuple(parse_value(str(value).replace("index", f"i{_INDEX_WIDTH}")) for value in row)
    try:
        results = interpreter.call_op(name, arguments)
        return tuple(_result(value, type) for value, type in zip(results, types, strict=True))
    except Exception:
        return None


def _result(value: object, type: Type) -> Attribute:
    if isinstance(type, IntegerType):
        number = value.value.data if isinstance(value, builtin.IntegerAttr) else value
        if isinstance(number, int):
            return integer_attr(number, type)
    elif isinstance(value, float):
        value = builtin.FloatAttr(value, parse_value(type.text))  # type: ignore[call-overload]
    if not isinstance(value, ir.Attribute):
        raise TypeError(f"{value!r} is no attribute")
    return parse_attribute(generic_text(value))
