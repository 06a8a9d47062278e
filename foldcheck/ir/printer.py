"""The printer of MLIR's generic form."""

from foldcheck.ir.attributes import dictionary_text
from foldcheck.ir.operations import Block, Operation, Region, Value
from foldcheck.ir.syntax import quote
from foldcheck.ir.types import function_type


def print_operation(op: Operation) -> str:
    """`op` and all that it holds, ending in a newline."""
    printer = _Printer()
    printer.name(op)
    printer.operation(op, "")
    return "".join(printer.parts)


class _Quoted(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return self.setdefault(name, quote(name))


_QUOTED = _Quoted()


class _Printer:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.names: dict[Value | Block, str] = {}
        self.arguments = self.results = 0

    def name(self, op: Operation) -> None:
        """Names everything first, since a use may stand before its definition."""
        names = self.names
        for value in op.results:
            names[value] = f"%{self.results}"
            self.results += 1
        for region in op.regions:
            for number, block in enumerate(region):
                names[block] = f"^bb{number}"
                for value in block.arguments:
                    names[value] = f"%arg{self.arguments}"
                    self.arguments += 1
                for inner in block.operations:
                    self.name(inner)

    def operation(self, op: Operation, indent: str) -> None:
        names, attributes = self.names, op.attributes
        results = f"{', '.join([names[value] for value in op.results])} = " if op.results else ""
        operands = ", ".join([names.get(value, "%undefined") for value in op.operands])
        text = f"{indent}{results}{_QUOTED[op.name]}({operands})"
        if op.successors:
            text += f"[{', '.join([names.get(block, '^undefined') for block in op.successors])}]"
        if op.properties:
            own = {key: value for key, value in attributes.items() if key in op.properties}
            attributes = {key: value for key, value in attributes.items() if key not in own}
            text += f" <{dictionary_text(own)}>" if own else ""
        for number, region in enumerate(op.regions):
            self.parts.append(f"{text}{', ' if number else ' ('}{{\n")
            self.region(region, indent)
            text = f"{indent}}})" if number == len(op.regions) - 1 else f"{indent}}}"
        if attributes:
            text += f" {dictionary_text(attributes)}"
        type = function_type(
            tuple([value.type for value in op.operands]),
            tuple([value.type for value in op.results]),
        )
        self.parts.append(f"{text} : {type.text}\n")

    def region(self, region: Region, indent: str) -> None:
        for number, block in enumerate(region):
            if block.arguments:
                arguments = ", ".join([f"{self.names[v]}: {v.type.text}" for v in block.arguments])
                self.parts.append(f"{indent}{self.names[block]}({arguments}):\n")
            elif number or not block.operations:
                self.parts.append(f"{indent}{self.names[block]}:\n")
            for op in block.operations:
                self.operation(op, indent + "  ")
