"""What a pattern's name says of the ops that it matches, as `AndOfExtUI` does."""

import re
from collections.abc import Iterable
from functools import cache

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


@cache
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z][a-z]+|[A-Z]|[a-z]+|\d+", name))


def likeness(name: str, other: str) -> float:
    words, others = set(words_of(name)), set(words_of(other))
    return len(words & others) / len(words | others)


def hinted_ops(name: str, root: str, ops: Iterable[type[Op]]) -> list[type[Op]]:
    """Each as often as it should be drawn. `root` is left out unless it is named twice."""
    words, (dialect, _, own) = words_of(name), root.lower().replace("_", "").partition(".")
    phrases = [
        "".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + _MAX_WORDS, len(words)) + 1)
    ]
    found = []
    for op in ops:
        other, _, short = op.name.lower().replace("_", "").partition(".")
        # `Sub` stands for `subi` beside `addi`, and `Pad` or `Splat` may end a longer name.
        parts = op.name.lower().partition(".")[2].split("_")
        stem = short[:-1] if short[-1] == own[-1] and own[-1] in "if" else parts[-1]
        count = phrases.count(short) or phrases.count(stem) * (len(stem) > 2)
        count = count or phrases.count(parts[0]) * (len(parts[0]) > 5)
        count = count or phrases.count(_ALSO_CALLED.get(short, short))
        if count > (op.name == root):
            is_near = other == dialect or other in phrases
            weight = 4 if is_near else int(other in _COMMON_DIALECTS or len(short) > 7)
            found += [op] * weight * (3 if short in phrases else 1)
    return found
