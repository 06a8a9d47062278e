"""Pieces of a user's file that an engine can take on their own."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property

from foldcheck.engines.lit.outline import Head, Item, Outline, Span, find_heads
from foldcheck.engines.lit.source import Source
from foldcheck.engines.text_engine import Chunk
from foldcheck.ir import Operation
from foldcheck.ir.aliases import expand_in_dialect_bodies
from foldcheck.protocol.engine import Failure

Reading = Callable[[str], list[Operation] | Failure]

_MAX_PARTS = 300
_PLACE = re.compile(r"(\d+):(\d+): ")
_SCRIPT = re.compile(r"\btransform\.\w")
_EXPECTS_ERROR = re.compile(r"//.*\bexpected-error")


class Section:
    """What stands between two `// -----` lines.

    If it `runs_script`, each piece of it has its transform script. `respelt` is what the reader
    is given for a piece's text.
    """

    def __init__(
        self,
        source: Source,
        span: Span,
        runs_script: bool = False,
    ) -> None:
        self.runs_script = runs_script
        self.respelt: Callable[[str], str] = str
        self.source = source
        self.span = span
        self.heads = find_heads(source.code, span)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.source.code, self.span, self.heads)

    @cached_property
    def functions(self) -> dict[Head, Item]:
        return {item.head: item for item in self.outline.items if item.head}

    @cached_property
    def script(self) -> list[Item]:
        items = self.outline.items if self.runs_script else []
        return [
            i
            for i in items
            if not (i.head or i.children) and _SCRIPT.search(self.source.code, *i.span)
        ]

    def line_of(self, span: Span) -> int:
        """Where the code in `span` starts."""
        text = self.source.code[slice(*span)]
        return self.source.line(span[1] - len(text.lstrip()))

    @cached_property
    def expects_error(self) -> bool:
        return bool(_EXPECTS_ERROR.search(self.source.text, *self.span))


class Piece(Chunk[list[Operation]]):
    """A whole section, or its `roots` with the aliases, symbols and modules that they need.

    Functions that are `declared` go without their bodies.
    """

    seconds = 1.0

    def __init__(
        self,
        section: Section,
        reading: Reading,
        roots: list[Item] | None = None,
        declared: frozenset[Item] = frozenset(),
    ) -> None:
        self.section = section
        self.reading = reading
        self.roots, self.declared = roots, declared
        self.may_divide = True
        code = section.source.code
        if roots is None:
            self.items: list[Item] = []
            self.segments = [(section.span[0], code[slice(*section.span)])]
            self.heads = self.targets = section.heads
        else:
            outline = section.outline
            self.items = outline.needed_by([*roots, *section.script], declared)
            self.segments = sorted(
                (start, outline.declaration(item) if item in declared else code[start:end])
                for item in self.items
                for start, end in item.own_spans
            )
            self.heads = sorted(
                head for item in self.items for head in outline.heads_of(item, item in declared)
            )
            self.targets = [head for item in roots for head in outline.heads_of(item)]
        self.text = section.respelt(
            expand_in_dialect_bodies("\n".join([text for _, text in self.segments]))
        )
        self.functions = len(self.targets)

    def read(self, output: str) -> list[Operation] | Failure:
        return self.reading(output)

    def whole(self) -> "Piece":
        """The same piece, which is not tried in parts if it fails."""
        piece = copy(self)
        piece.may_divide = False
        return piece

    def parts(self) -> Sequence["Piece"]:
        return self._parts if self.may_divide else ()

    @cached_property
    def _parts(self) -> Sequence["Piece"]:
        items = self.section.outline.items if self.roots is None else self.roots
        functions = [item for item in items if item.head]
        step = 1 if len(functions) <= _MAX_PARTS else round(len(functions) ** 0.5)
        groups = [functions[n : n + step] for n in range(0, len(functions), step)]
        others = [item for item in items if item.is_op and not item.head]
        others = [item for item in others if item not in self.section.script]
        if self.roots is None and any(not item.children for item in others):
            groups.append(others)
        if len(groups) < 2 and self.roots is not None:
            return ()
        parts = [Piece(self.section, self.reading, group) for group in groups]
        return () if len(parts) == 1 and len(parts[0].items) == len(items) else parts

    @property
    def line(self) -> int:
        """Where its first op that is no function starts, or else the piece itself."""
        items = self.roots or self.section.outline.items
        loose = [item for item in items if item.is_op and not item.head and not item.children]
        return self.section.line_of(loose[0].span if loose else self.section.span)

    def placed(self, reason: str) -> str:
        """`reason`, with a leading place in this piece turned into one in the file."""
        source = self.section.source
        place = _PLACE.match(reason)
        if place is None:
            return f"{source.name}:{self.line}:1: {reason}"
        line = int(place[1])
        for start, text in self.segments:
            lines = text.count("\n") + 1
            if line <= lines or start == self.segments[-1][0]:
                line = source.line(start) + min(line, text.rstrip().count("\n") + 1) - 1
                break
            line -= lines
        return f"{source.name}:{line}:{place[2]}: {reason[place.end() :]}"


def joined(parts: Sequence[Piece]) -> Piece:
    """One piece for these parts of a section."""
    roots = [root for part in parts for root in part.roots or ()]
    declared = frozenset(item for part in parts for item in part.declared).difference(roots)
    return Piece(parts[0].section, parts[0].reading, roots, declared).whole()
