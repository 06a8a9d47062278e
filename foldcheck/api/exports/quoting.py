"""Keeps users' text from being obeyed by lit, FileCheck, a shell or a Markdown reader."""

import re
import shlex
from collections.abc import Iterable, Sequence

from foldcheck.errors import FoldcheckError
from foldcheck.findings.saved import TEST_DIRECTIVE
from foldcheck.text import lines_of, printable, wrapped

INPUT = "\0s"
"""In a command, the test file."""

_WIDTH = 100
_MAX_WORDS_ON_A_LINE = 16
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|//.*')


def comment(text: str, indent: str = "") -> list[str]:
    """Prose, wrapped."""
    return [f"// {line}" for line in wrapped(_spaced(text), _WIDTH - 3, indent)]


def quoted_lines(text: str) -> list[str]:
    """Code, as comments."""
    return [f"//   {_spaced(line)}".rstrip() for line in lines_of(text)]


def _spaced(text: str) -> str:
    return TEST_DIRECTIVE.sub(r"\g<1> \g<2>", text)


def inert(source: str) -> str:
    """The same program, with nothing in it that lit or FileCheck would take for a directive."""

    def respelt(token: re.Match[str]) -> str:
        if token[0].startswith("//"):
            return _spaced(printable(token[0]))
        spelt = TEST_DIRECTIVE.sub(lambda match: f"{match[1]}\\{ord(match[2]):02X}", token[0])
        return "".join(
            char if char.isprintable() else "".join(f"\\{byte:02X}" for byte in char.encode())
            for char in spelt
        )

    source = _STRING_OR_COMMENT.sub(respelt, source)
    if match := TEST_DIRECTIVE.search(source):
        raise FoldcheckError(
            f"the program holds {match[0]!r} outside a string, which a test would obey; rename it"
        )
    return source.rstrip("\n")


def literal(text: str, *, is_last: bool = False) -> str:
    """A FileCheck pattern that matches just `text`. Unless it `is_last`, another may follow it."""
    special = {match.start(2) for match in TEST_DIRECTIVE.finditer(text)}
    pieces: list[str] = []
    following = "" if is_last else "{"
    for place, char in reversed([*enumerate(text)]):
        if place in special or (char in "{[" and char == following):
            pieces.append(f"{{{{[{char}]}}}}")
        else:
            pieces.append(char if char.isprintable() else "{{.+}}")
        following = pieces[-1][0]
    return "".join(reversed(pieces))


def run_lines(commands: Sequence[Sequence[str]]) -> list[str]:
    """One pipeline of commands, which goes on over several lines if it is long."""
    rows, is_long = [""], sum(map(len, commands)) > _MAX_WORDS_ON_A_LINE
    for number, words in enumerate(commands):
        for word in ["|"] * bool(number) + [*map(_word, words)]:
            if rows[-1] and len(rows[-1]) + len(word) > _WIDTH - 12 and is_long:
                rows[-1] += " \\"
                rows.append("  ")
            rows[-1] += f" {word}"
    return [f"// RUN:{row}" for row in rows]


def _word(word: str) -> str:
    if word == INPUT:
        return "%s"
    if not word.isprintable() or TEST_DIRECTIVE.search(word):
        raise FoldcheckError(f"{word!r} cannot stand in a RUN line; give another --pipeline")
    return shlex.quote(word).replace("%", "%%")


def fenced(text: str, language: str = "") -> str:
    fence = _longer_than(text, 3)
    return "\n".join([f"{fence}{language}", *lines_of(text), fence])


def code(text: str) -> str:
    """A Markdown code span on one line."""
    text = printable(text).strip() or "?"
    fence, gap = _longer_than(text, 1), " " * ("`" in text)
    return f"{fence}{gap}{text}{gap}{fence}"


def table_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in cells)} |"


def _longer_than(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
