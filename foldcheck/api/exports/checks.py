"""FileCheck lines from printed IR: that it is this output, or that it is not that one."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from foldcheck.api.exports.quoting import literal
from foldcheck.findings.saved import TEST_DIRECTIVE

_MAX_WHOLE = 12
_ALIAS = re.compile(r"([#!][\w$]+) = ")
_HEAD = re.compile(r'[^"%]*?@(?:[\w$.]+|"(?:[^"\\]|\\.)*")(?:\(| )')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|(%[\w$.-]+|[#!][\w$]+(?![\w$.<]))')
_DEFINED = re.compile(r"(?::\d+)?(?:, %[\w$.:-]+)*\)? = |: ")
_NEWLINE = "{{[[:space:]]+}}"
_PAST_A_MODULE = "{{[[:space:]]+(.*module.*[[:space:]]+)?}}"


def label(name: str) -> str:
    """Of a function of any dialect. MLIR quotes and escapes an odd name in its own way."""
    is_bare = re.fullmatch(r"[A-Za-z_][\w$.]*", name, re.ASCII)
    return "// CHECK-LABEL: " + (literal(f"@{name}") if is_bare else '@"')


def is_not(wrong: str, given: str, name: str) -> list[str]:
    """Fails only where the lines of `wrong` all stand together, so it passes any other output.

    FileCheck cannot negate several directives at once, so this is one pattern over several lines.
    Of a long function it has the lines that are not in the `given` one.
    """
    new, old = _lines(wrong), _lines(given)
    start, stop = _changed(old, new) if len(new) > _MAX_WHOLE else (0, len(new))
    head = next((n for n, line in enumerate(new) if not _ALIAS.match(line)), 0)
    window, lines = new[start:stop], []
    if start > head and (own := _header(new, name)) is not None and start > own:
        lines.append(label(name))
    elif start == head == _header(new, name):
        lines.append(label(name))
        # The label has used up the name.
        is_kept = window[0] in old and window[0].endswith("{")
        window[0] = "{" if is_kept else window[0].partition(f"@{name}")[2]
    pattern = ""
    for number, line in enumerate(window, start):
        pattern += (_PAST_A_MODULE if number == head else _NEWLINE) * bool(pattern) + literal(line)
    return [*lines, f"// CHECK-NOT: {pattern}"]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _header(lines: Sequence[str], name: str) -> int | None:
    """The first line that has the name, which is where a label matches."""
    return next((n for n, line in enumerate(lines) if f"@{name}" in line), None)


def _changed(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """From the line before the first that differs to the line after the last, or else all."""

    def shared(first: Sequence[str], second: Sequence[str]) -> int:
        return next((n for n, (a, b) in enumerate(zip_longest(first, second)) if a != b), 0)

    start = shared(old, new)
    stop = max(start, len(new) - shared(old[::-1], new[::-1]))
    start, stop = max(start - 1, 0), min(stop + 1, len(new))
    return (0, len(new)) if " ".join(new[start:stop]) in " ".join(old) else (start, stop)


def is_just(right: str, wrong: str | None) -> list[str]:
    """Each line of `right` in turn, with its names captured, and none between them."""
    names = _Captures()
    body = [line for line in _lines(wrong or "") if not _ALIAS.match(line)]
    lines: list[str] = []
    for line in filter(str.strip, right.split("\n")):
        text = line.strip()
        if alias := _ALIAS.match(line):
            names.aliases.add(alias[1])
            lines.append(f"//       CHECK: {names.pattern(text)}")
            continue
        # A pattern matches any part of a line, and the wrong one may have more at either end.
        other = body.pop(0) if body else ""
        is_part = _shape(text) != _shape(other) and _shape(text) in _shape(other)
        end = "{{$}}" * (is_part and not text.endswith("{"))
        if line != text or text == "}":
            indent = line[: len(line) - len(line.lstrip())]
            lines.append(f"//  CHECK-NEXT: {indent}{'{{^ *}}' * is_part}{names.pattern(text)}{end}")
        elif head := _HEAD.match(text):
            lines.append(f"// CHECK-LABEL: {literal(head[0].strip())}")
            rest = text[head.end() :]
            lines += [f"//  CHECK-SAME:     {names.pattern(rest)}{end}"] if rest else []
        else:
            lines.append(f"//       CHECK: {names.pattern(text)}{end}")
    return lines


def _shape(line: str) -> str:
    return re.sub(r"%[\w$.-]+", "%", line)


class _Captures:
    def __init__(self) -> None:
        self.aliases: set[str] = set()
        self._variables: dict[str, str] = {}

    def pattern(self, line: str) -> str:
        return "".join(self._pieces(line))

    def _pieces(self, line: str) -> Iterator[str]:
        start = 0
        for token in _TOKEN.finditer(line):
            name = token[1]
            if not name or (name[0] != "%" and name not in self.aliases):
                continue
            is_new = name not in self._variables
            is_defined = is_new or (name[0] == "%" and _DEFINED.match(line, token.end()))
            if is_new:
                self._variables[name] = self._fresh(name)
            yield literal(line[start : token.start() + 1])
            yield f"[[{self._variables[name]}{':[^ ,:]+' if is_defined else ''}]]"
            start = token.end()
        yield literal(line[start:], is_last=True)

    def _fresh(self, name: str) -> str:
        """One that lit and FileCheck take for no keyword. An alias outlives the next label."""
        word = re.sub(r"[^A-Z0-9]", "_", name[1:].upper())
        word = f"V{word}" if word[0].isdigit() else word
        word = "$" * (name[0] != "%") + word
        while word in self._variables.values() or TEST_DIRECTIVE.search(f"{word}:"):
            word = f"{word.lower()}_"
        return word
