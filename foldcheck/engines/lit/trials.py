"""Runs a file's pieces, until each failure rests on the smallest piece that shows it."""

import re
from collections.abc import Iterator, Sequence

from foldcheck.engines.lit.pieces import Piece
from foldcheck.engines.lit.readers import Reader
from foldcheck.engines.text_engine import most_lanes
from foldcheck.ir import Operation
from foldcheck.limits import MAX_BIT_WIDTH, MAX_CONSTANT_LANES
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Verdict

Answers = dict[Piece, list[Operation] | Failure]

_LONG_WIDTH = re.compile(r"i(\d{4,9})(?![\w.])")
_BEFORE_TYPE = re.compile(r"(?:[\s(,:<]|[\d?*\]]x)[su]?$")


def try_pieces(reader: Reader, pieces: Sequence[Piece], flags: Sequence[str]) -> Answers:
    """An answer for pieces that cover each function once, and for any fault that needs several."""
    answers: Answers = {}
    fitting = list(_within_limits(pieces, answers))
    answers |= _run(reader, fitting, flags)
    divided = [piece for piece in answers if isinstance(answers[piece], Failure) and piece.parts()]
    joint = [piece.whole() for piece in divided if _is_unexplained(piece, answers)]
    for piece in divided:
        del answers[piece]
    retried = _without_failing_callees(answers)
    for piece in retried:
        del answers[piece]
    answers |= _run(reader, [*retried.values()], flags)
    for piece, answer in _run(reader, joint, flags).items():
        if isinstance(answer, Failure):
            piece.may_divide = True
            answers[piece] = answer
    return answers


def _run(reader: Reader, pieces: Sequence[Piece], flags: Sequence[str]) -> Answers:
    answers = run_pieces(reader, pieces, flags)
    return {piece: _fair(piece, answer) for piece, answer in answers.items()}


def run_pieces(reader: Reader, pieces: Sequence[Piece], flags: Sequence[str]) -> Answers:
    """The engine starts only for those that have not been run ahead."""
    answers: Answers = {}
    for piece in pieces:
        output = piece.section.source.outputs.get((reader, tuple(flags), piece.text))
        if output is not None and not isinstance(answer := piece.read(output), Failure):
            answers[piece] = answer
    left = [piece for piece in pieces if piece not in answers]
    return answers | {p: answer for p, answer in reader.run(left, flags) if isinstance(p, Piece)}


def _within_limits(pieces: Sequence[Piece], refused: Answers) -> Iterator[Piece]:
    """Keeps from the engine what it could take minutes over through no fault of its own."""
    for piece in pieces:
        excess = excess_in(piece.text)
        if excess is None:
            yield piece
        elif piece.parts():
            yield from _within_limits(piece.parts(), refused)
        else:
            refused[piece] = excess


def excess_in(text: str) -> Failure | None:
    """The limit that `text` goes past, if any."""
    for match in _LONG_WIDTH.finditer(text):
        is_type = _BEFORE_TYPE.search(text[max(match.start() - 3, 0) : match.start()])
        if is_type and int(match[1]) > MAX_BIT_WIDTH:
            excess = f"wider than the limit of {MAX_BIT_WIDTH} bits"
            return Failure(
                Verdict.UNSUPPORTED, f"{match[0]} is {excess}", blocker=f"an integer {excess}"
            )
    if most_lanes(text, "vector") > MAX_CONSTANT_LANES:
        reason = f"a vector has more than the limit of {MAX_CONSTANT_LANES:,} lanes"
        return Failure(Verdict.UNSUPPORTED, reason)
    return None


def is_huge(text: str) -> bool:
    return most_lanes(text) > MAX_CONSTANT_LANES


def _fair(piece: Piece, answer: list[Operation] | Failure) -> list[Operation] | Failure:
    """Time and memory that go into a huge tensor are no hang."""
    if isinstance(answer, Failure) and answer.verdict == Verdict.HANG:
        reason = f"{answer.reason} on a shape past the limit of {MAX_CONSTANT_LANES:,} lanes"
        if "dense" in piece.text and is_huge(piece.text):
            return Failure(Verdict.UNSUPPORTED, reason)
    return answer


def _is_unexplained(piece: Piece, answers: Answers) -> bool:
    """Whether the engine failed on the whole of `piece`, and no part shows as much.

    A transform script may refuse each part for what the part lacks.
    """
    failures = [x for x in map(answers.get, [piece, *piece.parts()]) if isinstance(x, Failure)]
    if piece.section.runs_script and failures[0].verdict.is_finding:
        return not any(failure.verdict.is_finding for failure in failures[1:])
    return len(failures) == 1


def _without_failing_callees(answers: Answers) -> dict[Piece, Piece]:
    """For each function that may have failed only through a callee, a piece that declares it."""
    failed = {
        piece.roots[0]: piece
        for piece, answer in answers.items()
        if isinstance(answer, Failure) and piece.roots and piece.roots[0].head
    }
    retried = {}
    for function, piece in failed.items():
        callees = frozenset(item for item in piece.items if item in failed and item is not function)
        if callees:
            retried[piece] = Piece(piece.section, piece.reading, [function], callees)
    return retried
