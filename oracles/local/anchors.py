"""Cuts two long sequences at places that surely correspond, as a patience diff does."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

_WINDOWS = (4, 12)
_SHORT = 12


def stretches(
    old: Sequence[int], new: Sequence[int], windows: Sequence[int] = _WINDOWS
) -> Iterator[tuple[int, int]]:
    """The lengths of successive parts of each. A part starts with a run that each has just once."""
    if not windows or min(len(old), len(new)) <= _SHORT:
        yield len(old), len(new)
        return
    firsts, seconds = (_unique_runs(side, windows[0]) for side in (old, new))
    cuts = _longest_rising([(at, seconds[run]) for run, at in firsts.items() if run in seconds])
    for (a, b), (c, d) in zip([(0, 0), *cuts], [*cuts, (len(old), len(new))], strict=True):
        yield from stretches(old[a:c], new[b:d], windows[1:])


def _unique_runs(items: Sequence[int], length: int) -> dict[tuple[int, ...], int]:
    places: dict[tuple[int, ...], int] = {}
    for place, run in enumerate(zip(*(items[n:] for n in range(length)), strict=False)):
        places[run] = -1 if run in places else place
    return {run: place for run, place in places.items() if place >= 0}


def _longest_rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Of pairs whose first parts rise, the most whose second parts do too."""
    tops: list[int] = []
    piles: list[list[tuple[int, int]]] = []
    for pair in pairs:
        if (pile := bisect_left(tops, pair[1])) == len(tops):
            tops.append(0)
            piles.append([])
        tops[pile] = pair[1]
        piles[pile].append(pair)
    found: list[tuple[int, int]] = []
    for rows in reversed(piles):
        found.append(next(row for row in reversed(rows) if not found or row < found[-1]))
    return found[::-1]
