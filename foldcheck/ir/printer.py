"""The printer of MLIR's generic form."""

from collections.abc import Sequence

from foldcheck.ir.attributes import DictAttr, dictionary_text
from foldcheck.ir.operations import Block, Operation, Region, Value, type_of
from foldcheck.ir.syntax import NATIVE_PROPERTIES, SHADOWED, WHOLE_PROPERTIES, quote
from foldcheck.ir.types import function_type


def print_operation(op: Operation) -> str:
    """`op` and all that it holds, ending in a newline."""
    printer = _Printer()
    printer.name([op])
    printer.operations([op], "")
    return "".join(printer.parts)


class _Quoted(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return self.setdefault(name, quote(name))


_QUOTED = _Quoted()


class _Names(dict[Value | Block, str]):
    def __missing__(self, stray: Value | Block) -> str:
        return "%undefined" if isinstance(stray, Value) else "^undefined"


def _properties(op: Operation) -> Sequence[str]:
    """MLIR takes all of an op's own attributes from `<{...}>` once it is there."""
    native = NATIVE_PROPERTIES.get(op.dialect)
    if native is None or op.attributes.keys().isdisjoint(native):
        return op.properties
    return (*native, *(op.properties or [key for key in op.attributes if "." not in key]))


class _Printer:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.names = _Names()
        self.arguments = self.results = 0

    def name(self, ops: Sequence[Operation]) -> None:
        """Names everything first, since a use may stand before its definition."""
        names = self.names
        for op in ops:
            for value in op.results:
                names[value] = f"%{self.results}"
                self.results += 1
            for region in op.regions:
                for number, block in enumerate(region):
                    names[block] = f"^bb{number}"
                    for value in block.arguments:
                        names[value] = f"%arg{self.arguments}"
                        self.arguments += 1
                    self.name(block.operations)

    def operations(self, ops: Sequence[Operation], indent: str) -> None:
        name_of = self.names.__getitem__
        for op in ops:
            attributes = op.attributes
            results = f"{', '.join(map(name_of, op.results))} = " if op.results else ""
            text = f"{indent}{results}{_QUOTED[op.name]}({', '.join(map(name_of, op.operands))})"
            if op.successors:
                text += f"[{', '.join(map(name_of, op.successors))}]"
            if WHOLE_PROPERTIES in attributes:
                attributes = dict(attributes)
                text += f" <{attributes.pop(WHOLE_PROPERTIES)}>"
            elif isinstance(shadowed := attributes.get(SHADOWED), DictAttr):
                names = {*op.properties, *dict(shadowed.entries)}
                own = {key: value for key, value in attributes.items() if key in names}
                text += f" <{dictionary_text(own)}>"
                attributes = {**attributes, **dict(shadowed.entries)}
                for key in {SHADOWED, *own} - dict(shadowed.entries).keys():
                    del attributes[key]
            elif attributes and (properties := _properties(op)):
                own = {key: value for key, value in attributes.items() if key in properties}
                attributes = {key: value for key, value in attributes.items() if key not in own}
                text += f" <{dictionary_text(own)}>" if own else ""
            if op.regions:
                for number, region in enumerate(op.regions):
                    self.parts.append(f"{text}{', ' if number else ' ('}{{\n")
                    self.region(region, indent)
                    text = f"{indent}}}"
                text += ")"
            if attributes:
                text += f" {dictionary_text(attributes)}"
            type = function_type((*map(type_of, op.operands),), (*map(type_of, op.results),))
            self.parts.append(f"{text} : {type.text}\n")

    def region(self, region: Region, indent: str) -> None:
        for number, block in enumerate(region):
            if block.arguments:
                arguments = ", ".join([f"{self.names[v]}: {v.type.text}" for v in block.arguments])
                self.parts.append(f"{indent}{self.names[block]}({arguments}):\n")
            elif number or not block.operations:
                self.parts.append(f"{indent}{self.names[block]}:\n")
            self.operations(block.operations, indent + "  ")
