"""A program: the one function that is judged, and the symbols that it can reach."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, filterfalse
from types import MappingProxyType

from foldcheck.errors import ReadError
from foldcheck.ir.aggregates import llvm_function_type
from foldcheck.ir.attributes import StringAttr, TypeAttr
from foldcheck.ir.modules import MODULES, in_modules, members_of, note_modules
from foldcheck.ir.operations import (
    Block,
    Operation,
    Value,
    in_dominance_order,
    same_structure,
    type_of,
)
from foldcheck.ir.printer import print_operation
from foldcheck.ir.reader import read_operations
from foldcheck.ir.symbols import reached, rename
from foldcheck.ir.types import FunctionType, function_type

NO_SYMBOLS: Mapping[str, Operation] = MappingProxyType({})
SIGNATURE_NAMES = ("function_type", "module_type")
"""Where MLIR's interface for functions, and CIRCT's for modules, keep a signature."""
RETURNS_FROM_ANYWHERE = ("llvm.return", "spirv.Return", "spirv.ReturnValue")
"""They leave the function from any op, and after a partial conversion, that of any dialect."""


class Program:
    """`symbols` holds the callees and globals that `function` refers to, directly or not."""

    __slots__ = ("function", "symbols")

    def __init__(self, function: Operation, symbols: Mapping[str, Operation] = NO_SYMBOLS) -> None:
        self.function = function
        self.symbols = symbols

    @property
    def name(self) -> str:
        return symbol_name(self.function) or ""

    @property
    def entry(self) -> Block:
        return self.function.regions[0][0]

    @property
    def type(self) -> FunctionType:
        declared = self.function.attributes.get("function_type")
        if isinstance(declared, TypeAttr) and isinstance(declared.value, FunctionType):
            return declared.value
        if isinstance(declared, TypeAttr) and (type := llvm_function_type(declared.value)):
            return type
        if self.function.name == "func.func":
            raise ReadError(f"the function {self.name!r} has no function_type")
        # A dialect's own type, such as `!hw.modty`, is only text here. The body shows the same.
        ends = [block.operations[-1] for block in self.function.regions[0] if block.operations]
        returned = max((end.operands for end in ends if not end.successors), key=len, default=[])
        return function_type(
            tuple(map(type_of, self.entry.arguments)), tuple(map(type_of, returned))
        )

    @property
    def tops(self) -> tuple[Operation, ...]:
        return self.function, *self.symbols.values()

    def walk(self) -> Iterator[Operation]:
        """Every op inside the function, and then inside each symbol."""
        return chain.from_iterable(top.walk() for top in self.tops)

    def clone(self) -> "Program":
        symbols = {name: op.clone() for name, op in self.symbols.items()}
        return Program(self.function.clone(), symbols)

    def renamed(self, names: Mapping[str, str]) -> "Program":
        copy = self.clone()
        rename(copy.tops, names)
        return Program(copy.function, {names.get(old, old): op for old, op in copy.symbols.items()})

    def dismantle(self) -> None:
        """Ends its use. Ops and results refer to each other, which only the collector frees."""
        for block in list(self.function.blocks()):
            for op in block.operations:
                op.results.clear()
            block.operations.clear()

    def same_as(
        self, other: "Program", is_same: Callable[[Operation, Operation], bool] = same_structure
    ) -> bool:
        return (
            same_structure(self.function, other.function)
            and self.symbols.keys() == other.symbols.keys()
            and all(is_same(op, other.symbols[name]) for name, op in self.symbols.items())
        )

    def top_level(self) -> list[Operation]:
        """What a file of it holds: the function, then its symbols, in the modules that matter."""
        return in_modules(self.function, self.symbols.values())

    def __str__(self) -> str:
        return "".join(map(print_operation, self.top_level()))

    __repr__ = __str__

    def __reduce__(self) -> tuple[Callable[[str], "Program"], tuple[str]]:
        # Text is smaller than the object graph, and pickling that would recurse along every use.
        return read_program, (str(self),)


def returns_from(op: Operation, function: Operation) -> bool:
    return op.name == f"{function.dialect}.return" or op.name in RETURNS_FROM_ANYWHERE


def symbol_name(op: Operation) -> str | None:
    name = op.attributes.get("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def make_function(name: str, body: Sequence[Block], results: Sequence[Value]) -> Operation:
    """A `func.func` around `body`, whose returns give values of the types of `results`."""
    inputs = tuple([value.type for value in body[0].arguments])
    type = function_type(inputs, tuple([value.type for value in results]))
    attributes = {"function_type": TypeAttr(type), "sym_name": StringAttr(name)}
    return Operation("func.func", attributes=attributes, regions=[list(body)])


def as_func(program: Program) -> Program:
    """A function of another dialect as a `func.func`, which may or may not be valid."""
    if program.function.name == "func.func":
        return program
    blocks = program.function.clone().regions[0]
    results: Sequence[Value] = ()
    for block in filter(lambda block: block.operations, blocks):
        *body, end = block.operations
        if not end.successors and tuple(map(type_of, end.operands)) == program.type.results:
            results, end = end.operands, Operation("func.return", end.operands)
        block.operations = [*in_dominance_order(body), end]
    return Program(in_place_of(program, blocks, results), program.symbols)


def in_place_of(program: Program, body: Sequence[Block], results: Sequence[Value]) -> Operation:
    """As `make_function`, with the name and the modules of `program`."""
    function = make_function(program.name, body, results)
    if around := program.function.attributes.get(MODULES):
        function.attributes = {**function.attributes, MODULES: around}
    return function


def is_function(op: Operation) -> bool:
    """Whether `op` is a symbol whose region has a signature or arguments, in any dialect.

    The ops of a transform script say what to do to functions, and are none themselves.
    """
    if op.name == "func.func":
        return True
    if not op.regions or op.results or op.dialect == "transform" or symbol_name(op) is None:
        return False
    takes_arguments = any(block.arguments for block in op.regions[0][:1])
    return takes_arguments or any(name in op.attributes for name in SIGNATURE_NAMES)


def programs_in(
    operations: Sequence[Operation], modules: Sequence[Operation] = ()
) -> Iterator[Program]:
    """A program for each function with a body, in text order, through nested modules.

    `modules` are the ops around these. A program holds the innermost symbol of each name.
    """
    _note(operations, modules)
    return _programs(operations, modules, NO_SYMBOLS)


def _note(operations: Sequence[Operation], modules: Sequence[Operation]) -> None:
    note_modules(filter(is_function, operations), modules)
    for op in filterfalse(is_function, operations):
        if op.regions:
            _note(members_of(op), (*modules, op))


def _programs(
    operations: Sequence[Operation], modules: Sequence[Operation], outer: Mapping[str, Operation]
) -> Iterator[Program]:
    own = {name: op for op in operations if (name := symbol_name(op)) is not None}
    table = ChainMap(own, outer) if outer else own  # type: ignore[arg-type]
    named: dict[Operation, list[tuple[str, Operation]]] = {}
    for op in operations:
        if not is_function(op):
            yield from _programs(members_of(op), (*modules, op), table)
        elif op.regions and op.regions[0]:
            symbols = reached([op], table, modules, named)
            others = symbols and {name: x for name, x in symbols.items() if x is not op}
            yield Program(op, others or NO_SYMBOLS)


def read_program(text: str) -> Program:
    """The first function of `text`, which is in the generic form."""
    for program in programs_in(read_operations(text)):
        return program
    raise ReadError("there is no function with a body")
