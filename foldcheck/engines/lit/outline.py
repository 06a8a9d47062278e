"""The outline of MLIR text in any syntax: its functions, aliases and other top-level items.

It goes by brackets and by how lines start, and so works on text that the engine refuses.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from foldcheck.engines.lit.source import STRING
from foldcheck.errors import ReadError
from foldcheck.ir.program import SIGNATURE_NAMES
from foldcheck.ir.syntax import group_end, unquote

Span = tuple[int, int]

_SYMBOL = rf"@(?:[\w$.-]++|{STRING})"
# A definition names and types its arguments, where a call only lists values and then gives types.
_PARAMETERS = (
    r"""(?:<[^()\n]*>)?\(\s*+(?:(?:\w++\s++)?[%\w$.-]++\s*+:|\)(?!\s*+(?:\{[^{}]*+\}\s*+)?:))"""
)
# Each alternative starts with a plain character, which lets the search skip to the next of them.
_HEAD = re.compile(
    rf'"(?P<generic>func\.func(?="\s*+\()|[\w.]++(?="\s*+\(\s*+\)\s*+[<(]))"|{STRING}'
    rf"|func(?<![\w.]func)(?:\.func)?\s++(?:[a-z]++\s++)?(?P<symbol>{_SYMBOL})"
    rf"|\.(?P<mnemonic>[\w.]++)[ \t]++(?:\w++[ \t]++)*+(?P<other>{_SYMBOL})\s*+{_PARAMETERS}"
)
_DIALECT = re.compile(r"(=\s*)?\b(\w+)\Z")
_GROUP = re.compile(r"\s*[<({]")
_ENTRY_ARGUMENTS = re.compile(r"\(\s*\{\s*\^[\w$.-]+\s*\(\s*%")
_BRACKET = re.compile(rf"{STRING}|\{{-#|#-\}}|[()\[\]{{}}]")
_STARTER = (
    rf"[#!][\w$.]++[ \t]*=|\{{-#|%[\w$.:,% \t-]++=|{STRING}\(|module\b|[a-zA-Z_]\w*+\.[\w.]++(?!<)"
)
_ITEM_START = re.compile(rf"(?:^|(?<=[\n{{}}]))[ \t]*+(?=({_STARTER}))")
_ALIAS = re.compile(r"\s*([#!][\w$.]+)[ \t]*=")
_SYMBOL_NAME = re.compile(rf"\bsym_name\s*=\s*({STRING})")
_DECLARED = re.compile(rf"\s*[\w.]++(?:\s++(?:\w++|{STRING}))*+\s*+({_SYMBOL})")
_USE = re.compile(rf"{_SYMBOL}|{STRING}|[#!][\w$.]++|dense_resource")
_RESOURCES = "dense_resource"


class Head(NamedTuple):
    """Where a function starts. The name of one in the generic form stands further on."""

    offset: int
    name: str | None
    op: str = "func.func"


def find_heads(code: str, span: Span) -> list[Head]:
    """What `is_function` will say of the ops, as far as their text tells."""
    heads = []
    for match in _HEAD.finditer(code, *span):
        start, op = match.start(), match["generic"]
        if match["symbol"]:
            heads.append(Head(start, unquote(match["symbol"][1:])))
        elif op == "func.func" or (op and _is_generic_function(code, op, match.end())):
            heads.append(Head(start, None, op))
        elif match["other"]:
            dialect = _DIALECT.search(code, max(start - 100, 0), start)
            if dialect and not dialect[1] and dialect[2] != "transform":
                op = f"{dialect[2]}.{match['mnemonic']}"
                heads.append(Head(dialect.start(), unquote(match["other"][1:]), op))
    return heads


def _is_generic_function(code: str, op: str, position: int) -> bool:
    if op == "builtin.module" or op.startswith("transform."):
        return False
    attributes, regions = "", ""
    try:
        while opening := _GROUP.match(code, position):
            position = group_end(code, opening.end() - 1)
            if opening[0][-1] == "(":
                regions = code[opening.end() - 1 : position]
            else:
                attributes += code[opening.end() : position]
    except ReadError:
        return False
    has_signature = any(name in attributes for name in SIGNATURE_NAMES)
    is_symbol = "sym_name" in attributes and "{" in regions
    return is_symbol and (has_signature or bool(_ENTRY_ARGUMENTS.match(regions)))


class Item:
    """An op, alias or block of resources. A `parent` is an op around functions, as a module is."""

    def __init__(self, span: Span, parent: "Item | None") -> None:
        self.span = span
        self.parent = parent
        self.name: str | None = None
        """What others call it: `@symbol`, `#alias` or `!alias`."""
        self.head: Head | None = None
        self.body: Span | None = None
        """Inside the braces: of a function's body, or of the region that holds the children."""
        self.children: list[Item] = []

    @property
    def is_op(self) -> bool:
        return self.name is None or self.name.startswith("@")

    @property
    def own_spans(self) -> list[Span]:
        """Its text, without that of its children."""
        if self.children and self.body:
            return [(self.span[0], self.body[0]), (self.body[1], self.span[1])]
        return [self.span]


class Outline:
    def __init__(self, code: str, span: Span, heads: list[Head]) -> None:
        self.code = code
        self.heads = heads
        self._offsets = [head.offset for head in heads]
        self._closers, self._unclosed = _match_brackets(code, span)
        self._openers = sorted(self._closers)
        self._starts = [match.start() for match in _ITEM_START.finditer(code, *span)]
        self.items: list[Item] = []
        self._read(span, None)

    def _groups(self, span: Span) -> Iterator[Span]:
        """The outermost brackets within `span`."""
        index = bisect_left(self._openers, span[0])
        while index < len(self._openers) and (start := self._openers[index]) < span[1]:
            yield start, self._closers[start]
            index = bisect_left(self._openers, self._closers[start], index)

    def _cuts(self, span: Span) -> list[int]:
        edges = [span[0], *[edge for start, end in self._groups(span) for edge in (start + 1, end)]]
        cuts = [span[0]]
        for start, end in zip(edges[::2], [*edges[1::2], span[1]], strict=True):
            for cut in self._starts[
                bisect_left(self._starts, start) : bisect_left(self._starts, end)
            ]:
                # After a bracket that is never closed, only a function surely starts anew.
                is_broken = bisect_left(self._unclosed, cuts[-1]) < bisect_left(self._unclosed, cut)
                if cut > cuts[-1] and (not is_broken or self._head_at(cut)):
                    cuts.append(cut)
        return [*cuts, span[1]]

    def _heads_in(self, span: Span) -> list[Head]:
        return self.heads[bisect_left(self._offsets, span[0]) : bisect_left(self._offsets, span[1])]

    def heads_of(self, item: Item, is_declared: bool = False) -> list[Head]:
        heads = [head for span in item.own_spans for head in self._heads_in(span)]
        return heads[:1] if is_declared else heads

    def _head_at(self, offset: int) -> Head | None:
        index = bisect_left(self._offsets, offset)
        if index < len(self.heads) and self._offsets[index] - offset < 500:
            return None if self.code[offset : self._offsets[index]].strip() else self.heads[index]
        return None

    def _read(self, span: Span, parent: Item | None) -> None:
        cuts = self._cuts(span)
        for start, end in pairwise(cuts):
            if self.code[start:end].strip():
                item = Item((start, end), parent)
                self.items.append(item)
                if parent:
                    parent.children.append(item)
                self._describe(item)

    def _describe(self, item: Item) -> None:
        text = self.code[slice(*item.span)]
        item.head = self._head_at(item.span[0])
        regions = self._regions(item.span)
        if item.head:
            item.body = regions[-1] if regions else None
        elif holders := [region for region in regions if self._heads_in(region)]:
            item.body = holders[0]
            self._read(item.body, item)
        if item.body:
            text = self.code[item.span[0] : item.body[0]] + self.code[item.body[1] : item.span[1]]
        if alias := _ALIAS.match(text):
            item.name = alias[1]
        elif text.lstrip().startswith("{-#"):
            item.name = _RESOURCES
        elif declared := _DECLARED.match(text):
            item.name = _plain_name(declared[1])
        elif generic := _SYMBOL_NAME.search(text):
            item.name = f"@{unquote(generic[1])}"

    def _regions(self, span: Span) -> list[Span]:
        """What stands in the item's braces, but for its dictionaries."""
        is_generic = self.code[slice(*span)].lstrip().startswith(('"', "%"))
        regions = []
        for start, end in self._groups(span):
            if self.code[start] == "(" and is_generic:
                inner = self._groups((start + 1, end))
                regions += [(a + 1, b - 1) for a, b in inner if self.code[a] == "{"]
            elif self.code[start] == "{" and not self.code.startswith("{-#", start):
                before = self.code[max(span[0], start - 40) : start].rstrip()
                if not before.endswith(("attributes", "<", "=")) and not (is_generic and regions):
                    regions.append((start + 1, end - 1))
        return regions

    @cached_property
    def _by_name(self) -> dict[tuple[Item | None, str], Item]:
        return {(item.parent, item.name): item for item in reversed(self.items) if item.name}

    def needed_by(self, roots: list[Item], declared: frozenset[Item] = frozenset()) -> list[Item]:
        """`roots` with all that they use and stand in. Of the `declared`, only signatures count."""
        needed = dict.fromkeys(roots)
        pending = list(roots)
        for item in pending:
            text = self.declaration(item) if item in declared else self._own_text(item)
            used = [self._find(item, name) for name in set(_USE.findall(text)) if name[0] != '"']
            inner = [child for other in used if other for child in other.children]
            for other in (item.parent, *used, *inner):
                if other and other not in needed:
                    needed[other] = None
                    pending.append(other)
        return list(needed)

    def _own_text(self, item: Item) -> str:
        return "".join(self.code[start:end] for start, end in item.own_spans)

    def _find(self, user: Item, name: str) -> Item | None:
        name, scope = _plain_name(name), user.parent
        while (found := self._by_name.get((scope, name))) is None and scope:
            scope = scope.parent
        encloses = found and found.span[0] <= user.span[0] < found.span[1]
        return None if encloses else found

    def is_defined(self, function: Item) -> bool:
        """Whether it has a body, or is so broken that it may have been meant to."""
        start, end = function.span
        is_broken = bisect_left(self._unclosed, start) < bisect_left(self._unclosed, end)
        return is_broken or bool(function.body and self.code[slice(*function.body)].strip())

    def declaration(self, function: Item) -> str:
        """A `func.func` with no body. Other functions have no common way to say so, and keep it."""
        if function.head is None or function.body is None or function.head.op != "func.func":
            return self._own_text(function)
        start = self.code[function.head.offset : function.body[0]]
        if function.head.name is not None:
            return "func.func private " + start[start.index("@") : -1]
        text = start + self.code[function.body[1] : function.span[1]]
        text = re.sub(rf",\s*sym_visibility\s*=\s*{STRING}", "", text)
        return text.replace("sym_name", 'sym_visibility = "private", sym_name', 1)


def _plain_name(name: str) -> str:
    return f"@{unquote(name[1:])}" if name[0] == "@" else name


def _match_brackets(code: str, span: Span) -> tuple[dict[int, int], list[int]]:
    """Where each opening bracket's group ends, and the openers that are never closed."""
    closers: dict[int, int] = {}
    unclosed: list[int] = []
    stack: list[tuple[str, int]] = []
    waiting = dict.fromkeys(")]}", 0)
    for match in _BRACKET.finditer(code, *span):
        first, last = match[0][0], match[0][-1]
        if first in "([{":
            closer = ")]}"["([{".index(first)]
            stack.append((closer, match.start()))
            waiting[closer] += 1
        elif waiting.get(last):
            while True:
                closer, start = stack.pop()
                waiting[closer] -= 1
                if closer == last:
                    closers[start] = match.end()
                    break
                unclosed.append(start)
    return closers, sorted(unclosed + [start for _, start in stack])
