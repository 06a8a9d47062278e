"""A short syntax for people, where the engine has none. Nothing reads it back."""

import re
import textwrap

from foldcheck.errors import ReadError
from foldcheck.findings.features import is_set
from foldcheck.findings.finding import Finding
from foldcheck.ir import (
    UNIT,
    Attribute,
    Block,
    FloatFormat,
    FloatType,
    IntegerAttr,
    OpaqueAttr,
    Operation,
    Program,
    Value,
    is_constant,
    print_operation,
    read_program,
)
from foldcheck.ir.attributes import dictionary_text
from foldcheck.ir.modules import modules_around, without_notes
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.semantics.registry import has_implied_body, lookup

_BITS = re.compile(r"\b0x[0-9A-F]+\b")


def compact(program: Program) -> str:
    printer = _Printer()
    results = ", ".join(map(str, program.type.results))
    if len(program.type.results) > 1:
        results = f"({results})"
    head = f"{program.function.name} @{program.name}({printer.declared(program.entry)})"
    printer.lines.append(f"{head}{f' -> {results}' if results else ''} {{")
    printer.region(program.function.regions[0], "", has_signature=True)
    symbols = [print_operation(without_notes(op)).rstrip() for op in program.symbols.values()]
    text = "\n".join([*printer.lines, "}", *symbols, ""])
    for module in reversed(modules_around(program.function)):
        stated = {key: value for key, value in module.attributes.items() if key != "sym_name"}
        words = [
            module.name.removeprefix("builtin."),
            "@module" * ("sym_name" in module.attributes),
        ]
        words += [f"attributes {dictionary_text(stated)}"] if stated else []
        text = f"{' '.join(filter(None, words))} {{\n{textwrap.indent(text, '  ')}}}\n"
    return text


class _Printer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[Value | Block, str] = {}
        self._counts: dict[str, int] = {}

    def name(self, part: Value | Block) -> str:
        if part not in self._names:
            if isinstance(part, Block):
                prefix = "^bb"
            else:
                prefix = "%arg" if not part.owner else "%c" if is_constant(part.owner) else "%"
            number = self._counts[prefix] = self._counts.get(prefix, -1) + 1
            self._names[part] = f"{prefix}{number}"
        return self._names[part]

    def declared(self, block: Block) -> str:
        return ", ".join(f"{self.name(value)}: {value.type}" for value in block.arguments)

    def region(self, blocks: list[Block], indent: str, has_signature: bool = False) -> None:
        for number, block in enumerate(blocks):
            if number or (block.arguments and not has_signature):
                arguments = f"({self.declared(block)})" if block.arguments else ""
                self.lines.append(f"{indent}{self.name(block)}{arguments}:")
            for op in block.operations:
                self.operation(op, indent + "  ")

    def operation(self, op: Operation, indent: str) -> None:
        words = [f"{', '.join(map(self.name, op.results))} ="] if op.results else []
        words.append(op.name.removeprefix("func."))
        value = op.attributes.get("value")
        if is_constant(op) and getattr(value, "type", None) in [v.type for v in op.results]:
            self.lines.append(f"{indent}{' '.join(words)} {_literal(value)}")
            return
        words.append(", ".join([*map(self.name, op.operands), *map(self.name, op.successors)]))
        words += [] if op.name.endswith(".poison") else _attributes(op)
        words.append(_signature(op))
        self.lines.append(indent + " ".join(filter(None, words)))
        for region in () if has_implied_body(op) else op.regions:
            self.lines[-1] += " {"
            self.region(region, indent)
            self.lines.append(indent + "}")


def _attributes(op: Operation) -> list[str]:
    flags, named = [], []
    for key, attribute in op.attributes.items():
        if key == SEGMENTS or not is_set(attribute):
            continue
        if isinstance(attribute, OpaqueAttr) and attribute.text.startswith("#") and attribute.body:
            flags.append(attribute.text.partition(".")[2])
        elif isinstance(attribute, IntegerAttr) and (case := _case_of(op, key, attribute)):
            named.append(f"{key} = {case}")
        else:
            named.append(key if attribute is UNIT else f"{key} = {_literal(attribute)}")
    return [*flags, f"{{{', '.join(named)}}}" if named else ""]


def _case_of(op: Operation, key: str, number: Attribute) -> str | None:
    """The name of an enum's case, where the generic form has only its number."""
    fields = getattr(lookup(op.name), "attribute_fields", ())
    read = next((field.kind.read(number) for field in fields if field.name == key), None)
    return read if isinstance(read, str) else None


def _signature(op: Operation) -> str:
    operands = [str(value.type) for value in op.operands]
    results = [str(value.type) for value in op.results]
    if not results or not operands:
        return f": {', '.join(operands + results)}" if operands or results else ""
    if len({*operands, *results}) == 1:
        return f": {results[0]}"
    sides = [
        side[0] if len(set(side)) == 1 else f"({', '.join(side)})" for side in (operands, results)
    ]
    return f": {sides[0]} -> {sides[1]}"


def _literal(attribute: Attribute | None) -> str:
    type = getattr(attribute, "type", None)
    if type is None or not isinstance(type.element, FloatType):
        return str(attribute)
    return _BITS.sub(lambda match: _decimal(match[0], type.element.format), str(attribute))


def _decimal(pattern: str, format: FloatFormat) -> str:
    """For a finite float, the shortest decimal that has these bits."""
    bits = int(pattern, 16)
    value = format.decode(bits)
    for digits in range(17) if -1e300 < value < 1e300 else ():
        decimal = float(f"{float(value):.{digits}e}")
        if format.encode(decimal) == bits:
            return repr(decimal)
    return pattern


def sides(finding: Finding) -> tuple[str, str | None]:
    """The input and the output in short syntax. An engine that failed may have made no output."""
    before = finding.short_before or compact(finding.before)
    if finding.after:
        return before, finding.short_after or compact(finding.after)
    try:
        return before, compact(read_program(finding.trial.output or ""))
    except ReadError:
        return before, finding.trial.output
