"""The parts of a long pair that a person needs: the lines that differ, and a few around them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from foldcheck.findings.compact import sides
from foldcheck.findings.finding import Finding
from foldcheck.text import counted, lines_of

_MAX_LINES = 40
_CONTEXT = 3
_MAX_COLUMNS = 400
_AGREEING = 2
_NAME = re.compile(r"[%^][\w$.-]+")
_RESULTS = re.compile(r"\s*%[^=(]*= ")
_BINDS = re.compile(r": | = ")


class _Line(NamedTuple):
    """`shape` is the text less its names. `uses` has the line and place that define each."""

    shape: Hashable
    uses: Sequence[tuple[int, int]]


def excerpts(finding: Finding) -> tuple[list[str], list[str]]:
    """The lines to show of each side. Short sides are whole, and there may be no output."""
    before, after = sides(finding)
    return excerpts_of(lines_of(before), lines_of(after) if after else [])


def excerpts_of(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    is_long = max(len(old), len(new)) > _MAX_LINES + 1
    changes = _changes(_parsed(old), _parsed(new)) if new else []
    columns: tuple[dict[int, int], dict[int, int]] = {}, {}
    for gone, come in changes:
        for i, j in zip(gone, come, strict=False):
            columns[0][i], columns[1][j] = _first_difference(old[i], new[j])

    def excerpt(side: int, lines: list[str]) -> list[str]:
        spans = [change[side] for change in changes] if is_long else []
        clipped = [_clipped(line, columns[side].get(n, 0)) for n, line in enumerate(lines)]
        return list(_around(spans, clipped))

    return excerpt(0, old), excerpt(1, new)


def _parsed(lines: Sequence[str]) -> list[_Line]:
    """The use of a constant stands as its text, since engines move and merge those freely."""
    definitions: dict[str, tuple[int, int]] = {}
    constants: dict[int, str] = {}
    parsed = []
    for number, line in enumerate(lines):
        results = _RESULTS.match(line)
        uses, values, defined = [], [], {}
        for place, name in enumerate(_NAME.finditer(line)):
            is_result = results and name.start() < results.end()
            if is_result or _BINDS.match(line, name.end()) or name[0] not in definitions:
                defined[name[0]] = number, place
            elif (definition := definitions[name[0]])[0] in constants:
                values.append((place, constants[definition[0]]))
            else:
                uses.append(definition)
        definitions |= defined
        text = _NAME.sub("%", line.strip())
        if results and text.count("%") == 1:
            constants[number] = text
        parsed.append(_Line((text, *values), uses))
    return parsed


def _changes(old: list[_Line], new: list[_Line]) -> list[tuple[range, range]]:
    """The lines of each side that have no twin, or that use other values than their twin does."""
    twins = _twins([line.shape for line in old], [line.shape for line in new])
    taken, changes, i, j = set(twins.values()), [], 0, 0

    def is_same(was: tuple[int, int], now: tuple[int, int]) -> bool:
        # A changed definition is shown anyway, and its users need not be.
        is_changed = was[0] not in twins and now[0] not in taken
        return is_changed or (twins.get(was[0]), was[1]) == now

    for a, b in [*sorted(twins.items()), (len(old), len(new))]:
        if a < len(old) and not all(map(is_same, old[a].uses, new[b].uses)):
            continue
        if (a, b) != (i, j):
            changes.append((range(i, a), range(j, b)))
        i, j = a + 1, b + 1
    return changes


def _twins(old: list[Hashable], new: list[Hashable]) -> dict[int, int]:
    """After each difference, goes on at the nearest place where a few lines agree again.

    difflib anchors on rare lines, which unrolled code has none of, or else takes quadratic time.
    """
    places: dict[Hashable, list[int]] = defaultdict(list)
    for j in range(len(new)):
        places[tuple(new[j : j + _AGREEING])].append(j)
    twins, i, j = {}, 0, 0
    while i < len(old) and j < len(new):
        if old[i] != new[j]:
            # The fewest lines skipped, and then the rests that are most alike in length.
            best = len(old) - i + len(new) - j, 0, len(old), len(new)
            for a in range(i, len(old)):
                if a - i > best[0]:
                    break
                found = places.get(tuple(old[a : a + _AGREEING]), [])
                for b in found[(at := bisect_left(found, j)) : at + 1]:
                    best = min(best, (a - i + b - j, abs(len(old) - a - len(new) + b), a, b))
            *_, i, j = best
        else:
            twins[i] = j
            i, j = i + 1, j + 1
    return twins


def _around(spans: Sequence[range], lines: Sequence[str]) -> Iterator[str]:
    """The signature is kept too, since the witness goes by its names."""
    wanted = {n for span in spans for n in range(span.start - _CONTEXT, span.stop + _CONTEXT)}
    wanted = wanted or set(range(len(lines)))
    wanted.add(next((n for n, line in enumerate(lines) if "func" in line and "%" in line), 0))
    shown, start = sorted(wanted.intersection(range(len(lines))))[:_MAX_LINES], 0
    for number in [*shown, len(lines)]:
        if number - start > 1:
            unseen = sum(start <= n < number for span in spans for n in span)
            changed = f", {unseen:,} of them changed" if unseen else ""
            yield f"... {counted(number - start, 'more line')}{changed}"
        else:
            yield from lines[start:number]
        yield from lines[number : number + 1]
        start = number + 1


def _first_difference(old: str, new: str) -> tuple[int, int]:
    """Its column in each line, whatever the results are called."""
    first, second = (line.find("= ") + 1 for line in (old, new))
    pairs = enumerate(zip(old[first:], new[second:], strict=False))
    shared = next((n for n, (a, b) in pairs if a != b), 0)
    return first + shared, second + shared


def _clipped(line: str, column: int) -> str:
    """A very long line, such as a large constant, keeps its ends and what is near `column`."""
    if len(line) <= _MAX_COLUMNS:
        return line
    part = _MAX_COLUMNS // 8
    start, end = max(part, column - part), min(len(line) - part, max(column + part, 2 * part))
    middle = f"{' ... ' * (start > part)}{line[start:end]}{' ... ' * (end < len(line) - part)}"
    return line[:part] + middle + line[-part:]
