"""What a pattern's name says of the ops that it matches, as `AndOfExtUI` does."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from foldcheck.dialects import Op

_COMMON_DIALECTS = ("arith", "tensor", "memref")
_MAX_WORDS = 6
_ALSO_CALLED = {
    "broadcast": "splat",
    "collapseshape": "reshape",
    "expandshape": "reshape",
    "sitofp": "inttofp",
    "uitofp": "inttofp",
    "xori": "not",
}

_Span = frozenset[int]
"""The places of some words in a name."""


class Hint(NamedTuple):
    """The ops that some words may stand for, each as often as it should be drawn.

    It is not `sure` if the pattern's own op, or a longer name, accounts for those words, or if
    they follow `To` and so may name what the pattern makes.
    """

    ops: Sequence[type[Op]]
    is_sure: bool


@cache
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z][a-z]+|[A-Z]|[a-z]+|\d+", name))


def likeness(name: str, other: str) -> float:
    words, others = set(words_of(name)), set(words_of(other))
    return len(words & others) / len(words | others)


def hints_in(name: str, root: str, ops: Iterable[type[Op]]) -> list[Hint]:
    """In the order of the name."""
    words, dialect = words_of(name), root.lower().partition(".")[0]
    phrases: dict[str, list[_Span]] = {}
    for start in range(len(words)):
        for end in range(start + 1, min(start + _MAX_WORDS, len(words)) + 1):
            phrases.setdefault("".join(words[start:end]), []).append(frozenset(range(start, end)))
    own = _mentions(root, root, phrases)[0][:1]
    groups: dict[_Span, list[type[Op]]] = {}
    for op in ops:
        (spans, weight), other = _mentions(op.name, root, phrases), op.name.partition(".")[0]
        weight *= 48 if other == dialect else 8 if other in phrases else 1
        weight *= 3 if other in _COMMON_DIALECTS else 1
        for span in spans:
            # `AddISub` has no `ISub`.
            is_split = any(span & each and not (span <= each or span >= each) for each in own)
            if not is_split and (op.name != root or span not in own):
                groups.setdefault(span, []).extend([op] * weight)
    spans = [*groups, *own]
    named = frozenset[int]().union(*spans)
    results = {n + 1 for n, word in enumerate(words) if word == "to" and n not in named}

    def is_sure(span: _Span) -> bool:
        return not (span in own or min(span) in results or any(span < other for other in spans))

    return [Hint(groups[span], is_sure(span)) for span in sorted(groups, key=min)]


def _mentions(op: str, root: str, phrases: dict[str, list[_Span]]) -> tuple[list[_Span], int]:
    """Where the name has the op, and how plainly."""
    parts = op.lower().partition(".")[2].split("_")
    short = "".join(parts)
    if short in phrases:
        return phrases[short], 4
    present = [phrases[part][0] for part in parts if part in phrases]
    if len(present) > 1:
        return [frozenset().union(*present)], 2
    # `Sub` stands for `subi` beside `addi`, and `Pad` or `Splat` may end a longer name.
    stem = short[:-1] if short[-1:] == root[-1] and root[-1] in "if" else parts[-1]
    others = [stem] * (len(stem) > 2) + parts[:1] * (len(parts[0]) > 5) + [_ALSO_CALLED.get(short)]
    return next((phrases[word] for word in others if word in phrases), []), 1
