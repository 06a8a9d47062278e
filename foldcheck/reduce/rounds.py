"""Runs many shrinkers side by side, since starting an engine costs as much as thirty folds."""

import time
from collections.abc import Generator, Iterable, Sequence
from itertools import islice
from time import process_time
from typing import Any, NamedTuple, TypeVar

from foldcheck.engines.steps import first_wrong_steps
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


class WrongStep(NamedTuple):
    """Asks for the `Step` at which the engine first goes wrong, or `None`."""

    trial: Trial


Shrinking = Generator[Folds | WrongStep, Any, _T]
"""Work that yields its questions to the engine, and is sent the answers."""


def run_together(harness: Harness, works: Iterable[Shrinking[Any]], deadline: float) -> None:
    """Each round answers all the questions of one kind at once. `deadline` is a `time.time()`."""
    asked: dict[Shrinking[Any], Folds | WrongStep] = {}
    answers: dict[Shrinking[Any], Any] = dict.fromkeys(works)
    while answers:
        for work, answer in answers.items():
            try:
                asked[work] = work.send(answer)
            except StopIteration:
                asked.pop(work, None)
        answers = _answers(harness, asked) if asked and time.time() < deadline else {}


def _answers(
    harness: Harness, asked: dict[Shrinking[Any], Folds | WrongStep]
) -> dict[Shrinking[Any], Any]:
    if folds := {work: ask for work, ask in asked.items() if isinstance(ask, Folds)}:
        programs = [program for ask in folds.values() for program in ask.programs]
        likely = [ask.likely for ask in folds.values() for _ in ask.programs]
        start = process_time()
        folded = iter(harness.fold(programs, likely))
        each = (process_time() - start) / max(1, len(programs))
        return {
            work: Folded([*islice(folded, len(ask.programs))], len(folds), each * len(ask.programs))
            for work, ask in folds.items()
        }
    trials = {work: ask.trial for work, ask in asked.items() if isinstance(ask, WrongStep)}
    steps = first_wrong_steps(
        harness.engine,
        [trial.before for trial in trials.values()],
        lambda before, after: harness.trial(before, after).verdict.is_finding,
    )
    return dict(zip(trials, steps, strict=True))
