"""What the values of a program are called in a short syntax, which only its engine can parse."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from foldcheck.ir import Block, Operation, Program
from foldcheck.semantics.registry import has_implied_body

_NAME = r"%[\w$.-]+"
_RESULTS = re.compile(rf'\s*({_NAME}(?::\d+)?(?:, {_NAME}(?::\d+)?)*) = "?([\w$.]+)')
_BOUND = re.compile(rf"{_NAME}(?= = |: )")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def names_in(text: str, program: Program) -> dict[Operation | Block, str]:
    """The results of each op and the arguments of each block, as far as the two can be aligned.

    A syntax may hide a body, and an older release may call an op otherwise.
    """
    parts = [part for top in program.tops for part in _parts(top)]
    written = list(_written(text))
    kinds = [kind for kind, _ in parts], [kind for kind, _ in written]
    names = {}
    for _, start, stop, first, last in SequenceMatcher(None, *kinds).get_opcodes():
        if stop - start == last - first:
            for (kind, part), (other, name) in zip(
                parts[start:stop], written[first:last], strict=True
            ):
                if kind == other or not (kind.isdigit() or other.isdigit()):
                    names[part] = name
    return names


def _parts(op: Operation) -> Iterator[tuple[str, Operation | Block]]:
    """In text order, each with its kind: the end of an op's name, or a block's argument count."""
    if op.results:
        yield op.name.rpartition(".")[2], op
    for block in (block for region in op.regions for block in region if not has_implied_body(op)):
        if block.arguments:
            yield str(len(block.arguments)), block
        for inner in block.operations:
            yield from _parts(inner)


def _written(text: str) -> Iterator[tuple[str, str]]:
    for line in text.split("\n"):
        if results := _RESULTS.match(line):
            yield results[2].rpartition(".")[2], results[1]
        if bound := _BOUND.findall(_STRING.sub("", line), results.end(1) + 1 if results else 0):
            yield str(len(bound)), ", ".join(bound)
