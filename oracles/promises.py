"""The attributes of functions and of their arguments, which may promise things to a compiler.

They have no meaning. So an output that gains one is not proved, and an argument that breaks one of
the input's is no counterexample.
"""

import re
from collections.abc import Hashable, Iterator, Sequence

from foldcheck.ir import ArrayAttr, Attribute, DictAttr, IntegerAttr, Operation, Program
from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.overlaps import overlap
from foldcheck.semantics.memory.state import MemRef
from foldcheck.terms import FALSE, Datum, Int, Lane, Term, any_of

_OF_ARGUMENTS, _OF_RESULTS = "arg_attrs", "res_attrs"
_PLAIN = frozenset(["function_type", "sym_name", "sym_visibility", "no_inline", "callee"])
_RANGE = re.compile(r"<i\d+, (-?\d+), (-?\d+)>$")


def gained(before: Program, after: Program) -> str | None:
    """The name of an attribute that only the output gives a function or a call."""
    if not after.symbols and _PLAIN.issuperset(after.function.attributes):
        return None
    return min([name for _, name, _ in set(_stated(after)) - set(_stated(before))], default=None)


def _stated(program: Program) -> Iterator[tuple[Hashable, str, Attribute]]:
    for symbol, function in ((None, program.function), *program.symbols.items()):
        if function.name == "func.func":
            calls = [op for op in function.walk() if op.name.startswith("func.call")]
            for op in (function, *calls):
                owner = (symbol, op.name, op.attributes.get("callee"))
                for key, value in op.attributes.items():
                    if key in (_OF_ARGUMENTS, _OF_RESULTS):
                        for place, name, given in _entries(op, key):
                            yield (owner, key, place), name, given
                    elif key not in _PLAIN:
                        yield owner, key, value


def _entries(op: Operation, key: str) -> Iterator[tuple[int, str, Attribute]]:
    listed = op.attributes.get(key)
    for place, item in enumerate(listed.items if isinstance(listed, ArrayAttr) else ()):
        for name, given in item.entries if isinstance(item, DictAttr) else ():
            yield place, name, given


def broken(ctx: Context, arguments: Sequence[Datum]) -> Term:
    """When an argument breaks what LLVM would take its attributes to promise."""
    entries = _entries(ctx.program.function, _OF_ARGUMENTS)
    found = any_of([_breaks(ctx, arguments[place], name, given) for place, name, given in entries])
    return found if found is FALSE else found & ctx.contested("the attributes of arguments")


def _breaks(ctx: Context, argument: Datum, name: str, given: Attribute) -> Term:
    if name == "llvm.noundef" and isinstance(argument, Lane):
        return argument.poison
    if name == "llvm.range" and isinstance(argument, Int) and (ends := _RANGE.search(str(given))):
        low, high = map(int, ends.groups())
        return ~(argument.bits - low).ult(high - low)
    if name == "llvm.noalias" and isinstance(argument, MemRef):
        others = [whole for whole in ctx.memory.wholes if whole is not argument]
        return any_of([overlap(ctx, argument, other) for other in others])
    if name == "llvm.align" and isinstance(argument, MemRef) and isinstance(given, IntegerAttr):
        return ctx.memory.misaligned(ctx, argument.start, (), given.value)
    return FALSE
