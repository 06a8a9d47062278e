"""Writes the ops that give a function its arguments and take its results apart.

Values are written as `foldcheck.oracles.run` takes and gives them: bits, a pair for a complex
number, and nested lists for a vector, tensor or memref.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import count, product
from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import (
    I1,
    I8,
    INDEX,
    Attribute,
    Block,
    ComplexType,
    FloatType,
    MemRefType,
    Operation,
    Program,
    ShapedType,
    SymbolAttr,
    Type,
    Value,
    VectorType,
    dense_attr,
    is_constant,
    make_function,
    memref_type,
    tensor_type,
)
from foldcheck.ir.attributes import element_text
from foldcheck.ir.types import scalar_of
from foldcheck.semantics.memory.layouts import Layout, layout_of

_MAX_STORES = 16
_MAX_ELEMENTS = 1 << 20


def flat(value: Any) -> list[Any]:
    return [x for item in value for x in flat(item)] if isinstance(value, list) else [value]


def shape_of(value: Any, type: Type) -> list[int]:
    shape = []
    for extent in getattr(type, "shape", ()):
        shape.append(len(value) if value is not None else extent or 0)
        value = value[0] if value else None
    return shape


def allows(expected: Any, actual: Any, type: Type) -> bool:
    """Whether `actual` matches, where poison matches anything and all NaNs are alike."""
    element = scalar_of(type)
    if isinstance(expected, list | tuple):
        return all(allows(a, b, element) for a, b in zip(expected, actual, strict=True))
    if expected is None or expected == actual:
        return True
    return is_nan(expected, element) and is_nan(actual, element)


def is_nan(bits: int, type: Type) -> bool:
    value = type.format.decode(bits) if isinstance(type, FloatType) else None
    return isinstance(value, float) and math.isnan(value)


def renamed(program: Program, name: str) -> Program:
    """Its symbols start with that name too, so that it can share a module with any other."""
    names = {symbol: f"{name}_{symbol}" for symbol in program.symbols}
    return program.renamed(names | {program.name: name})


def is_mask(type: Type) -> bool:
    """LLVM cannot always pass these between functions, so they travel as bytes."""
    return isinstance(type, VectorType) and type.element is I1


def with_masks_as_bytes(program: Program) -> Program:
    if not any(map(is_mask, program.type.inputs + program.type.results)):
        return program
    copy = program.clone()
    entry, blocks = copy.entry, copy.function.regions[0]
    for number, value in enumerate(entry.arguments):
        if isinstance(value.type, VectorType) and is_mask(value.type):
            entry.arguments[number] = Value(value.type.with_element(I8))
            entry.operations.insert(0, Operation("arith.trunci", [entry.arguments[number]]))
            entry.operations[0].results, value.owner = [value], entry.operations[0]
    returned: list[Value] = []
    for block in (block for block in blocks if block.operations[-1].name == "func.return"):
        returned = block.operations[-1].operands
        for number, value in enumerate(returned):
            if isinstance(value.type, VectorType) and is_mask(value.type):
                wide = Operation("arith.extui", [value], [value.type.with_element(I8)])
                block.operations.insert(-1, wide)
                returned[number] = wide.result
    return Program(make_function(program.name, blocks, returned), copy.symbols)


def unfoldable(program: Program, *, hides_constants: bool = True) -> Program:
    """Passes each result of its first block through a call, since a lowering folds too."""
    copy = program.clone()
    identities: dict[Type, Operation] = {}
    hidden: dict[Value, Value] = {}
    calls, operations = set(), []
    for op in copy.entry.operations:
        operations.append(op)
        for result in op.results:
            if is_mask(result.type) or (is_constant(op) and not hides_constants):
                continue
            if result.type not in identities:
                argument = Value(result.type)
                body = Block([argument], [Operation("func.return", [argument])])
                name = f"identity{len(identities)}"
                identities[result.type] = make_function(name, [body], [argument])
            callee = SymbolAttr(Program(identities[result.type]).name)
            operations.append(Operation("func.call", [result], [result.type], {"callee": callee}))
            hidden[result] = operations[-1].result
            calls.add(operations[-1])
    copy.entry.operations = operations
    for op in copy.function.walk():
        op.operands = op.operands if op in calls else [hidden.get(x, x) for x in op.operands]
    added = {Program(function).name: function for function in identities.values()}
    return Program(copy.function, {**copy.symbols, **added})


class Body:
    """The `lines` of one function, in custom syntax, and the `globals` that they need."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.globals: list[str] = []
        self._numbers = count()
        self._indices: dict[int, str] = {}

    def new(self, text: str) -> str:
        name = f"%{next(self._numbers)}"
        self.lines.append(f"{name} = {text}")
        return name

    def index(self, number: int) -> str:
        if number not in self._indices:
            self._indices[number] = f"%c{number}"
            self.lines.append(f"%c{number} = arith.constant {number} : index")
        return self._indices[number]

    def call(self, name: str, arguments: Sequence[str], type: Any) -> list[str]:
        results = [f"%{next(self._numbers)}" for _ in type.results]
        call = f"func.call @{name}({', '.join(arguments)}) : {type}"
        self.lines.append(f"{', '.join(results)} = {call}" if results else call)
        return results

    def constant(self, value: Any, type: Type) -> str:
        if isinstance(type, ComplexType):
            parts = value if isinstance(value, tuple) else (value, value)
            listed = ", ".join(f"{_literal(part, type.part)} : {type.part}" for part in parts)
            return self.new(f"complex.constant [{listed}] : {type}")
        if not isinstance(type, ShapedType):
            text = _literal(value, type)
            return self.new(f"arith.constant {text}" + ("" if type is I1 else f" : {type}"))
        shape = shape_of(value, type)
        if isinstance(type, MemRefType):
            name, fixed = self._buffer(flat(value), shape, type)
        else:
            fixed = type.with_shape(shape)
            name = self.new(f"arith.constant {_dense(flat(value), fixed)}")
        return (
            name if fixed is type else self.new(f"{type.keyword}.cast {name} : {fixed} to {type}")
        )

    def _buffer(
        self, lanes: list[Any], shape: list[int], type: MemRefType
    ) -> tuple[str, ShapedType]:
        """Of a static type. A stride that the type leaves open is that of rows with no gaps."""
        layout = layout_of(type)
        if layout.plain:
            return self._filled(lanes, fixed := memref_type(shape, type.element)), fixed
        strides: list[int] = []
        span = 1
        for extent, stride in reversed([*zip(shape, layout.strides, strict=True)]):
            strides.insert(0, span if stride is None else stride)
            span += max(extent - 1, 0) * strides[0]
        offset = layout.offset or 0
        if min([offset, *strides]) < 0 or offset + span > _MAX_ELEMENTS:
            raise Unsupported(f"no buffer can be made for {type}")
        cells = [0] * (offset + span)
        for at, lane in zip(product(*map(range, shape)), lanes, strict=True):
            cells[offset + sum(map(int.__mul__, at, strides))] = lane
        whole = memref_type([len(cells)], type.element)
        fixed = memref_type(shape, type.element, str(Layout(tuple(strides), offset)))
        view = f"offset: [{offset}], sizes: {shape}, strides: {strides} : {whole} to {fixed}"
        return self.new(f"memref.reinterpret_cast {self._filled(cells, whole)} to {view}"), fixed

    def _filled(self, lanes: list[Any], type: MemRefType) -> str:
        if len(lanes) > _MAX_STORES:
            name = f"@contents{len(self.globals)}"
            dense = str(_dense(lanes, tensor_type(type.shape, type.element))).rpartition(" : ")[0]
            self.globals.append(f'memref.global "private" {name} : {type} = {dense}')
            return self.new(f"memref.get_global {name} : {type}")
        buffer = self.new(f"memref.alloc() : {type}")
        for at, lane in zip(positions_in(type.shape), lanes, strict=True):
            place, stored = ", ".join(map(self.index, at)), self.constant(lane, type.element)
            self.lines.append(f"memref.store {stored}, {buffer}[{place}] : {type}")
        return buffer

    def lane(self, value: str, type: Type, at: Sequence[int]) -> str:
        if not isinstance(type, ShapedType):
            return value
        if isinstance(type, VectorType):
            return self.new(f"vector.extract {value}{list(at)} : {type.element} from {type}")
        op = "tensor.extract" if type.keyword == "tensor" else "memref.load"
        return self.new(f"{op} {value}[{', '.join(map(self.index, at))}] : {type}")

    def part(self, value: str, type: ComplexType, number: int) -> str:
        return self.new(f"complex.{('re', 'im')[number]} {value} : {type}")

    def words(self, value: str, type: Any) -> Iterator[str]:
        """The bits of an integer or float, as values of `i64`, the lowest first."""
        bits, wide = f"i{type.width}", f"i{type.width + 64}"
        if type is INDEX or isinstance(type, FloatType):
            cast = "index_cast" if type is INDEX else "bitcast"
            value = self.new(f"arith.{cast} {value} : {type} to {bits}")
        if type.width <= 64:
            yield value if bits == "i64" else self.new(f"arith.extui {value} : {bits} to i64")
            return
        value = self.new(f"arith.extui {value} : {bits} to {wide}")
        for low in range(0, type.width, 64):
            word = self.new(
                f"arith.shrui {value}, {self.new(f'arith.constant {low} : {wide}')} : {wide}"
            )
            yield self.new(f"arith.trunci {word} : {wide} to i64")

    def function(self, head: str) -> str:
        return "\n".join([f"func.func {head} {{", *(f"  {x}" for x in self.lines), "  return", "}"])


def positions_in(shape: Sequence[int | None]) -> Iterator[tuple[int, ...]]:
    return product(*[range(extent or 0) for extent in shape])


def _literal(bits: int, type: Any) -> str:
    return element_text(bits % (1 << type.width), type)


def _dense(lanes: list[Any], type: ShapedType) -> Attribute:
    width = getattr(type.element, "width", 0)
    return dense_attr([x if isinstance(x, tuple) else x % (1 << width) for x in lanes], type)
