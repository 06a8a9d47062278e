"""Runs many shrinkers side by side, since starting an engine costs as much as thirty folds."""

import time
from collections.abc import Generator, Iterable, Sequence
from itertools import islice
from time import process_time
from typing import Any, NamedTuple, TypeVar

from foldcheck.findings.culprits import blames, named
from foldcheck.findings.trials import Harness, Trial
from foldcheck.ir import Program
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Verdict

_T = TypeVar("_T")


class Folds(NamedTuple):
    """Asks for the programs `Folded`. `likely` is the verdict that is hoped for."""

    programs: Sequence[Program]
    likely: Verdict


class Folded(NamedTuple):
    """`askers` shared the round. `seconds` are this one's part of our own CPU time."""

    answers: list[Program | Failure]
    askers: int
    seconds: float


class Blames(NamedTuple):
    """Asks for the `Blame` of each trial, or `None`. Only if `is_final` are folders named."""

    trials: Sequence[Trial]
    is_final: bool = False


Shrinking = Generator[Folds | Blames, Any, _T]
"""Work that yields its questions to the engine, and is sent the answers."""


def run_together(harness: Harness, works: Iterable[Shrinking[Any]], deadline: float) -> None:
    """Each round answers all the questions of one kind at once. `deadline` is a `time.time()`."""
    asked: dict[Shrinking[Any], Folds | Blames] = {}
    answers: dict[Shrinking[Any], Any] = dict.fromkeys(works)
    while answers:
        for work, answer in answers.items():
            try:
                asked[work] = work.send(answer)
            except StopIteration:
                asked.pop(work, None)
        answers = _answers(harness, asked) if asked and time.time() < deadline else {}


def _answers(
    harness: Harness, asked: dict[Shrinking[Any], Folds | Blames]
) -> dict[Shrinking[Any], Any]:
    folds = {work: ask for work, ask in asked.items() if isinstance(ask, Folds)}
    # Work that waits for a culprit shares none of the rounds meanwhile. A last question can wait.
    waiting = sum(isinstance(ask, Blames) and not ask.is_final for ask in asked.values())
    if len(folds) > waiting:
        programs = [program for ask in folds.values() for program in ask.programs]
        likely = [ask.likely for ask in folds.values() for _ in ask.programs]
        start = process_time()
        folded = iter(harness.fold(programs, likely))
        each = (process_time() - start) / max(1, len(programs))
        return {
            work: Folded([*islice(folded, len(ask.programs))], len(folds), each * len(ask.programs))
            for work, ask in folds.items()
        }
    asks = {work: ask for work, ask in asked.items() if isinstance(ask, Blames)}
    found = blames(harness, [trial for ask in asks.values() for trial in ask.trials])
    finals = [ask.is_final for ask in asks.values() for _ in ask.trials]
    names = named(
        harness, [x if is_final else None for x, is_final in zip(found, finals, strict=True)]
    )
    answers = (
        x and x._replace(culprit=name or x.culprit) for x, name in zip(found, names, strict=True)
    )
    return {work: [*islice(answers, len(ask.trials))] for work, ask in asks.items()}
