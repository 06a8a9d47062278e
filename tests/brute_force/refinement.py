"""Whether one tiny program refines another, by trying every world, choice and schedule."""

from enum import IntEnum

from tests.brute_force.interpreter import Behaviour, Ending, Run
from tests.brute_force.values import Decisions, TooLarge, evaluate

MAX_STEPS = 15_000


class Truth(IntEnum):
    """Ordered so that `min` is "for all" and `max` is "there is"."""

    REFUTED = 0
    OPEN = 1  # The specification is silent, or the enumeration is not exhaustive.
    CLEARED = 2


def decide(before, after):
    """The truth about a pair, and the world's answers if they refute it."""
    truth, witness = _Search(before, after, hostile=False).result()
    if truth is not Truth.CLEARED:
        return truth, witness
    # An `index` argument has more values than are tried.
    if any(name[0] == "x" for name in before.body.arguments):
        return Truth.OPEN, None
    if any(op.name in ("atomic", "pure") for side in (before, after) for _, op in side.walk()):
        return max(Truth.OPEN, _Search(before, after, hostile=True).result()[0]), None
    return truth, None


def _best(truths, stop, pick):
    found = Truth(2 - stop)
    for truth in truths:
        found = pick(found, truth)
        if found is stop:
            break
    return found


def _for_all(truths):
    return _best(truths, Truth.REFUTED, min)


def _exists(truths):
    return _best(truths, Truth.CLEARED, max)


def _holds(condition):
    return Truth.CLEARED if condition else Truth.REFUTED


class _Search:
    def __init__(self, before, after, hostile):
        self.before, self.after, self.hostile = before, after, hostile
        self.world = Decisions()
        self.steps = 0

    def result(self):
        try:
            truth = _for_all(self.worlds())
        except TooLarge:
            return Truth.OPEN, None
        return truth, self.world.answers if truth is Truth.REFUTED else None

    def worlds(self):
        while True:
            sources = list(self.behaviours(self.before))
            if Behaviour([], Ending.UNDEFINED) not in sources:
                for target in self.behaviours(self.after):
                    # Equal terms have equal values, which saves enumerating what they depend on.
                    if target.ending is not Ending.STOPS or target not in sources:
                        yield _exists(self.allows(source, target) for source in sources)
            if not self.world.advance():
                return

    def spend(self, steps):
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooLarge

    def behaviours(self, program):
        choices = Decisions()
        while True:
            run = Run(program, self.world, choices, self.hostile)
            yield run.behaviour()
            self.spend(run.steps + 3)
            if not choices.advance():
                return

    def allows(self, source, target):
        """Undefined behaviour of the source excuses what follows it, and no earlier event."""
        self.spend(1)
        for expected, actual in zip(source.events, target.events, strict=False):
            truth = self.event_allows(expected, actual)
            if truth is not Truth.CLEARED:
                return truth
        ahead = len(target.events) - len(source.events)
        if ahead >= 0 and source.ending is not Ending.STOPS:
            return Truth.CLEARED if source.ending is Ending.UNDEFINED else Truth.OPEN
        if ahead <= 0 and target.ending is Ending.UNSPECIFIED:
            return Truth.OPEN
        return _holds(ahead == 0 and target.ending is Ending.STOPS)

    def event_allows(self, source, target):
        if source.label != target.label:
            return Truth.REFUTED
        returns = source.label == ("return",)
        for expected, actual in zip(source.values, target.values, strict=True):
            if type(expected) is list:  # The buffer and offset of a memref.
                if expected != actual:
                    live = source.memory[expected[0]].is_live(self.world)
                    return Truth.REFUTED if live else Truth.OPEN
            elif not self.value_allows(expected, actual):
                return Truth.REFUTED
        return _for_all(
            self.buffer_allows(buffer, target.memory[name], returns)
            for name, buffer in (source.memory or {}).items()
        )

    def buffer_allows(self, source, target, returns):
        if source.freed:
            # A leak is not observable, but what a callee may do to the leaked buffer is not said.
            return Truth.CLEARED if returns or target.freed else Truth.OPEN
        return _holds(
            (
                not target.freed
                and all(self.value_allows(v, target.cells[i]) for i, v in source.cells.items())
            )
            or not source.is_live(self.world)
        )

    def value_allows(self, source, target):
        if source == target:
            return True
        expected = evaluate(source, self.world)
        return expected is None or expected == evaluate(target, self.world)
