"""A user's file as text that is safe to hand to an engine."""

import re
import sys
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from foldcheck.errors import FoldcheckError, ReadError
from foldcheck.ir.aliases import expand
from foldcheck.ir.syntax import without_comments
from foldcheck.limits import MAX_FILE_BYTES, MAX_NESTING
from foldcheck.paths import STANDARD_INPUT, read_bytes

STRING = r'"(?:[^"\\\n]++|\\.)*+"?+'
"""A string that is never closed runs to the end of its line, so that no line is scanned twice."""

_BYTECODE = b"ML\xefR"
_REPRODUCER = "mlir_reproducer"
_REPRODUCER_KEY = re.compile(rf"{STRING}|(?<![\w$.])({_REPRODUCER})(?=\s*:\s*\{{)")
_PART = re.compile(r"^//--- *(.*?) *$", re.MULTILINE)
# Each alternative starts with a plain character, which lets the search skip to the next of them.
_NO_BRACKETS = re.compile(rf"{STRING}|->|<=|>=")
_ALIAS_OF_ALIASES = re.compile(r"\n[ \t]*+[#!][\w$]++[ \t]*+=.*[#!][\w$]++(?![.<])")
_BRACKETS = (b"()", b"[]", b"{}", b"<>")


class Source:
    """`text` is as written. `code` has spaces for the comments, so offsets hold for both."""

    def __init__(self, path: str | Path, from_bytecode: Callable[[bytes], str]) -> None:
        stream = sys.stdin.buffer if str(path) == STANDARD_INPUT else None
        self.name = "<stdin>" if stream else str(path)
        self.outputs: dict[tuple[object, tuple[str, ...], str], str] = {}
        """What an engine has made of a text with some flags, in a start shared with other files."""
        data = read_bytes(self.name, "split it", MAX_FILE_BYTES, stream)
        if not data.startswith(_BYTECODE):
            text = data.decode("utf-8-sig", errors="surrogateescape")
        elif _REPRODUCER.encode() in data:
            raise FoldcheckError(f"{self.name}: this bytecode names a pipeline; save it as text")
        else:
            text = from_bytecode(data)
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.code = without_comments(self.text)
        # MLIR 16 runs the pipeline that a reproducer's resource names, without being asked to.
        if _REPRODUCER in self.code:
            self.code = _REPRODUCER_KEY.sub(
                lambda m: "ignored_options" if m[1] else m[0], self.code
            )

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def _part(self, name: str | None) -> tuple[int, int]:
        """What `split-file` writes to the file of this name."""
        if name is None:
            return 0, len(self.text)
        headers = list(_PART.finditer(self.text))
        ends = [*[header.start() for header in headers[1:]], len(self.text)]
        spans = {header[1]: (header.end(), end) for header, end in zip(headers, ends, strict=False)}
        if name not in spans:
            raise FoldcheckError(f"{self.name} has no part {name}; correct its RUN line")
        return spans[name]

    def sections(self, marker: str | None, part: str | None = None) -> list[tuple[int, int]]:
        """The spans between lines that start with `marker`, if they hold any code."""
        first, last = self._part(part)
        split = re.compile(rf"^[ \t]*{re.escape(marker or '')}(?!-)", re.MULTILINE)
        cuts = [*split.finditer(self.text, first, last)] if marker and marker in self.text else []
        starts, ends = [cut.end() for cut in cuts], [cut.start() for cut in cuts]
        spans = zip([first, *starts], [*ends, last], strict=True)
        sections = [(start, end) for start, end in spans if self.code[start:end].strip()]
        for start, end in sections:
            if _nests_too_deeply(self.code[start:end]):
                raise FoldcheckError(
                    f"{self.name}:{self.line(start)}: from here on, brackets nest deeper than "
                    f"the limit of {MAX_NESTING}; flatten the input"
                )
            if _ALIAS_OF_ALIASES.search(self.code, start, end):
                try:
                    expand(self.code[start:end])
                except ReadError as error:
                    raise FoldcheckError(f"{self.name}:{self.line(start)}: {error}") from None
        return sections


def _nests_too_deeply(code: str) -> bool:
    """An engine's parser is recursive, and its overflow would look like a finding."""
    if all(code.count(chr(pair[0])) <= MAX_NESTING for pair in _BRACKETS):
        return False
    data = _NO_BRACKETS.sub("", code).encode(errors="surrogateescape")
    for pair in _BRACKETS:
        others = bytes(set(range(256)) - set(pair))
        steps = data.translate(bytes.maketrans(pair, b"\x01\xff"), others).replace(b"\x01\xff", b"")
        if MAX_NESTING + 1 in accumulate(memoryview(steps).cast("b")):
            return True
    return False
