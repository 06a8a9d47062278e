"""What is said of one function."""

import re
from enum import StrEnum
from typing import NamedTuple

from foldcheck.errors import Unsupported
from foldcheck.reasons import Assumption, Ground


class Verdict(StrEnum):
    UNCHANGED = "unchanged"
    PROVED = "proved"
    TESTED = "tested"
    WRONG = "wrong"
    CRASH = "crash"
    HANG = "hang"
    INVALID = "invalid"
    VIOLATION = "violation"
    UNSUPPORTED = "unsupported"
    REJECTED = "rejected"

    @property
    def is_finding(self) -> bool:
        return self in ("wrong", "crash", "hang", "invalid", "violation")

    @property
    def is_judged(self) -> bool:
        return self.is_finding or self in ("proved", "tested")


class Key(StrEnum):
    """A value that the names of saved findings are hashed from. Its text is never reworded."""

    __repr__ = str.__repr__


class Symptom(Key):
    """How an output is less defined than its input, the worst first.

    Each is also how the values of a counterexample, and so of a saved finding, spell it.
    """

    UNDEFINED = "undefined"
    POISON = "poison"


OVERLAPS = "the first element of argument"
"""What a counterexample's note says where two arguments share memory."""

NEEDS_POISON = "this needs poison in an input"

_CONTRAST = re.compile(r"(.*) is (.*) in the input and (.*) in the output")
"""How the oracles, and so saved findings, word a lane that differs."""
_REMARK = "where "


class Counterexample(NamedTuple):
    """Arguments that show a difference, and what each side does with them, as `2 : i8` texts.

    `expected` and `actual` have an entry for each result, or the one entry `undefined behaviour`.
    `notes` say the rest: the lane, memory or event that differs, `vscale`, the index width.
    """

    inputs: tuple[str, ...]
    expected: tuple[str, ...]
    actual: tuple[str, ...]
    notes: tuple[str, ...] = ()

    @property
    def symptom(self) -> Symptom | None:
        """`None` where the output merely has other values."""
        expected, actual = " ".join(self.expected), " ".join(self.actual)
        # The input may be poison in another lane than the output.
        lanes = [(expected, actual), *zip(expected.split(", "), actual.split(", "), strict=False)]
        for symptom in Symptom:
            if any(new.count(symptom) > old.count(symptom) for old, new in lanes):
                return symptom
        return None

    def told_apart(self) -> "Counterexample":
        """Where the results read the same, a last entry says what else differs, as `where ...`."""
        if self.expected != self.actual or not any(self):
            return self
        difference = self.notes[0] if self.notes else "a result differs in what is not shown"
        old: tuple[str, ...] = ()
        if (match := _CONTRAST.fullmatch(difference)) and match[2] != match[3]:
            old, difference = (f"{_REMARK}{match[1]} is {match[2]}",), f"{match[1]} is {match[3]}"
        new = _REMARK + difference.removeprefix(_REMARK)
        return self._replace(expected=self.expected + old, actual=(*self.actual, new))

    def without_remarks(self) -> "Counterexample":
        """As it was before `told_apart`, which no cause may depend on."""
        expected, actual = (
            tuple([entry for entry in side if not entry.startswith(_REMARK)])
            for side in (self.expected, self.actual)
        )
        return self._replace(expected=expected, actual=actual)


class Asked(NamedTuple):
    """What the judge was told beside the engine's word. Told the same, it finds the same again."""

    effort: int
    index_width: int | None
    assumptions: frozenset[Assumption]


class Judgement(NamedTuple):
    """`reason` is a sentence for people, and `ground` is its kind. `rule` is set for a violation.

    An unsupported function has a `blocker`: the op, attribute, type or limit to blame, worded alike
    for all that it blocks. `op` is the op with no meaning, if that is what it is.
    A tested one has the number of its `runs`, and a wrong one what the judge was `asked`.
    """

    verdict: Verdict
    reason: str | None = None
    counterexample: Counterexample | None = None
    rule: str | None = None
    blocker: str | None = None
    ground: Ground | None = None
    op: str | None = None
    runs: int | None = None
    asked: Asked | None = None


NOTHING_TRIED = Judgement(
    Verdict.UNSUPPORTED,
    "no arguments were found on which the input is defined and can be followed",
    blocker="an input that could not be run",
    ground=Ground.NOTHING_TRIED,
)


def unsupported(missing: Unsupported) -> Judgement:
    blocker, op = missing.cause or missing.op, missing.op
    return Judgement(
        Verdict.UNSUPPORTED, missing.reason, blocker=blocker, ground=missing.ground, op=op
    )
