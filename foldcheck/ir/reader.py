"""The reader of MLIR's generic form.

Engines print the same few line endings over and over, so all that follows an op's operands is
read once and then looked up by its text.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from sys import intern

from foldcheck.errors import LimitError, ReadError
from foldcheck.ir.aliases import expand
from foldcheck.ir.attribute_reader import parse_attribute, parse_dictionary
from foldcheck.ir.attributes import Attribute, DictAttr
from foldcheck.ir.operations import NO_ATTRIBUTES, Block, Operation, Region, Value, type_of
from foldcheck.ir.syntax import (
    SHADOWED,
    STRING,
    WHOLE_PROPERTIES,
    excerpt,
    group_end,
    split_list,
    unquote,
)
from foldcheck.ir.types import FunctionType, Type, function_type, parse_type
from foldcheck.limits import MAX_NESTING

_MAX_TAIL = 400
_MAX_TAILS = 20_000
_HEAD = re.compile(
    rf'\s*+(?:(%[\w$.-]++)\s*+=\s*+|(%[^="]*+)=\s*+)?(?:"([\w.]++)"|({STRING}))'
    rf"\s*+\(([^()]*+)\)(?=([^\n]{{0,{_MAX_TAIL}}}+\n)?)"
)
_PLAIN_OPENING = re.compile(rf' <\{{((?:[^"{{}}]++|{STRING})*+)\}}> ?')
_SPACE = re.compile(r"\s*")
_LABEL = re.compile(r"\s*(\^[\w$.-]+)\s*")
_RESULT = re.compile(r"(%[\w$.-]+)\s*(?::\s*([0-9]{1,5}))?")
_USE = re.compile(r"(%[\w$.-]+)(?:#([0-9]{1,5}))?")
_ARGUMENT = re.compile(r"(%[\w$.-]+)\s*:(\s*+\S++|.*?)(?:\sloc\(.*\))?", re.DOTALL)
_PLAIN_ARGUMENT = r"%\w++: \w++(?:<[\w?]++>)?+"
_PLAIN_ARGUMENTS = re.compile(rf"\(({_PLAIN_ARGUMENT}(?:, {_PLAIN_ARGUMENT})*+)\):")
_BARE_ENDING = ") : () -> ()\n"
_NOTHING_TO_NOTHING = function_type((), ())
_TYPE_NAME = re.compile(r"!?[\w$.]*")


_Tail = tuple[Mapping[str, Attribute], tuple[str, ...], FunctionType]
"""What follows an op's operands: its attributes, the names of its properties, and its type."""

_tails: dict[str | None, _Tail] = {}


def read_operations(text: str) -> list[Operation]:
    """The top-level ops of `text`. Raises `ReadError`, with the line, for anything else."""
    reader = _Reader(expand(text))
    try:
        return reader.top_level()
    except ReadError as error:
        raise type(error)(error.message, reader.line()) from None
    except RecursionError:
        raise LimitError("the input nests too deeply", reader.line()) from None


@lru_cache(maxsize=256)
def _result_names(text: str) -> tuple[str, ...]:
    names = []
    for item in text.split(","):
        match = _RESULT.fullmatch(item.strip())
        if not match:
            raise ReadError(f"expected a result name, found {excerpt(item)}")
        names += [f"{match[1]}#{n}" if n else match[1] for n in range(int(match[2] or 1))]
    return tuple(names)


def _use_names(text: str) -> list[str]:
    names = []
    for item in split_list(text):
        match = _USE.fullmatch(item)
        if not match:
            raise ReadError(f"expected a value, found {excerpt(item)}")
        names.append(f"{match[1]}#{int(match[2])}" if int(match[2] or 0) else match[1])
    return names


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.depth = 0
        self.values: dict[str, Value] = {}
        self.shadowed: list[tuple[str, Value]] = []
        self.used_early: dict[str, tuple[Value, int]] = {}
        self.blocks: dict[str, Block] = {}

    def line(self) -> int:
        self.peek()
        return self.text.count("\n", 0, min(self.position, len(self.text.rstrip()))) + 1

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        char = self.text[self.position : self.position + 1]
        if char.isspace() and (match := _SPACE.match(self.text, self.position)):
            self.position = match.end()
            return self.text[self.position : self.position + 1]
        return char

    def expect(self, token: str) -> None:
        self.peek()
        if not self.text.startswith(token, self.position):
            raise self.unexpected(f"'{token}'")
        self.position += len(token)

    def unexpected(self, wanted: str) -> ReadError:
        rest = self.text[self.position : self.position + 200]
        return ReadError(f"expected {wanted}, found {excerpt(rest) if rest.strip() else 'the end'}")

    def group(self) -> str:
        """Reads the bracket at the position, and gives what it holds."""
        start = self.position
        self.position = group_end(self.text, start)
        return self.text[start + 1 : self.position - 1]

    def top_level(self) -> list[Operation]:
        operations = self.operations()
        if self.peek():
            raise self.unexpected("an op in the generic form")
        for name, (_, position) in self.used_early.items():
            self.position = position
            raise ReadError(f"{name} is used and never defined")
        return operations

    def operations(self) -> list[Operation]:
        operations = []
        text, values, position = self.text, self.values, self.position
        while head := _HEAD.match(text, position):
            result, results, name, quoted, uses, rest = head.groups()
            regions: list[Region] | tuple[()] = ()
            successors: list[Block] | tuple[()] = ()
            if tail := _tails.get(rest):
                self.position, position = position, head.end(6)
            else:
                self.position = head.end()
                regions, successors = [], []
                tail = self.tail(regions, successors)
                self.position, position = position, self.position
                plain = rest and not regions and not successors and position <= head.end(6)
                if plain and not text[position : head.end(6)].strip():
                    if len(_tails) > _MAX_TAILS:
                        _tails.clear()
                    _tails[rest] = tail
            attributes, properties, type = tail
            name = intern(name or unquote(quoted))
            op = Operation(name, (), type.results, attributes, regions, successors, properties)
            if uses or type.inputs:
                try:
                    op.operands += map(values.__getitem__, uses.split(", "))
                except KeyError:
                    op.operands = self.operands(_use_names(uses), type.inputs)
                if tuple(map(type_of, op.operands)) != type.inputs:
                    raise ReadError(f"the operands of {name} do not fit its type {type}")
            if result and len(op.results) == 1 and result not in values and not self.used_early:
                values[result] = op.results[0]
            elif result or results:
                names = _result_names(result or results)
                if len(names) != len(op.results):
                    raise ReadError(f"the results of {name} do not fit its type {type}")
                op.results = [*map(self.define, names, op.results)]
            operations.append(op)
        self.position = position
        return operations

    def operands(self, names: list[str], types: tuple[Type, ...]) -> list[Value]:
        if len(names) != len(types):
            raise ReadError(f"{len(names)} operands have {len(types)} types")
        return [
            self.values.get(name)
            or self.used_early.setdefault(name, (Value(type), self.position))[0]
            for name, type in zip(names, types, strict=True)
        ]

    def define(self, name: str, value: Value) -> Value:
        if name in self.used_early:
            early, _ = self.used_early.pop(name)
            if early.type is not value.type:
                raise ReadError(f"{name} is used as {early.type} and defined as {value.type}")
            early.owner, value = value.owner, early
        if name in self.values:
            self.shadowed.append((name, self.values[name]))
        self.values[name] = value
        return value

    def tail(self, regions: list[Region], successors: list[Block]) -> _Tail:
        attributes: dict[str, Attribute] = {}
        if opening := _PLAIN_OPENING.match(self.text, self.position):
            self.position = opening.end()
            attributes = parse_dictionary(opening[1])
        elif self.peek() == "[":
            successors += [self.blocks.setdefault(n, Block()) for n in split_list(self.group())]
        if not opening and self.peek() == "<":
            own = parse_attribute(self.group().strip())
            attributes = dict(own.entries) if isinstance(own, DictAttr) else {WHOLE_PROPERTIES: own}
        properties = tuple(attributes)
        if self.peek() == "(":
            while not regions or self.peek() == ",":
                self.position += 1
                regions.append(self.region())
            if self.text.startswith(_BARE_ENDING, self.position):
                self.position += len(_BARE_ENDING) - 1
                return attributes or NO_ATTRIBUTES, properties, _NOTHING_TO_NOTHING
            self.expect(")")
        if self.peek() == "{":
            others = parse_dictionary(self.group())
            if not others.keys().isdisjoint(attributes):
                # One name has two values here, and neither may be lost.
                shadowed = {key: value for key, value in others.items() if key in attributes}
                others[SHADOWED] = DictAttr(tuple(shadowed.items()))
            attributes = others | attributes
        return attributes or NO_ATTRIBUTES, properties, self.signature()

    def signature(self) -> FunctionType:
        self.expect(":")
        start = self.skip_type()
        self.expect("->")
        self.skip_type()
        type = parse_type(self.text[start : self.position])
        if not isinstance(type, FunctionType):
            raise ReadError(f"expected a function type, found {excerpt(type.text)}")
        if self.text.startswith(" loc(", self.position):
            self.position += len(" loc")
            self.group()
        return type

    def skip_type(self) -> int:
        """Moves past one type or list of types, and says where it starts."""
        self.peek()
        start = self.position
        if name := _TYPE_NAME.match(self.text, start):
            self.position = name.end()
        if self.text[self.position : self.position + 1] in ("<", "("):
            self.group()
        return start

    def region(self) -> Region:
        self.expect("{")
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"regions nest more than {MAX_NESTING} deep")
        values, outer_blocks, self.blocks = self.values, self.blocks, {}
        outer_values, outer_shadowed = len(values), len(self.shadowed)
        label = _LABEL.match(self.text, self.position)
        region = []
        if not label and (operations := self.operations()):
            region.append(Block((), operations))
            label = _LABEL.match(self.text, self.position)
        labelled = set()
        while label:
            if label[1] in labelled:
                raise ReadError(f"the block {label[1]} is defined twice")
            labelled.add(label[1])
            self.position = label.end()
            region.append(self.block(self.blocks.setdefault(label[1], Block())))
            label = _LABEL.match(self.text, self.position)
        if self.peek() != "}":
            raise self.unexpected("an op in the generic form, or '}'")
        if len(self.blocks) > len(labelled):
            raise ReadError(f"the block {min(self.blocks.keys() - labelled)} is never defined")
        self.position += 1
        while len(self.shadowed) > outer_shadowed:
            values.__setitem__(*self.shadowed.pop())
        # A dictionary keeps its order, so the names that this region added are the last ones.
        while len(values) > outer_values:
            values.popitem()
        self.blocks = outer_blocks
        self.depth -= 1
        return region

    def block(self, block: Block) -> Block:
        if plain := _PLAIN_ARGUMENTS.match(self.text, self.position):
            self.position = plain.end()
            for item in plain[1].split(", "):
                name, _, type = item.partition(": ")
                block.arguments.append(self.define(name, Value(parse_type(type))))
        else:
            for item in split_list(self.group()) if self.peek() == "(" else ():
                match = _ARGUMENT.fullmatch(item)
                if not match:
                    raise ReadError(f"expected a block argument, found {excerpt(item)}")
                block.arguments.append(self.define(match[1], Value(parse_type(match[2]))))
            self.expect(":")
        block.operations = self.operations()
        return block
