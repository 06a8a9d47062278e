"""Failures that need an engine's earlier state: which earlier cases, and how few of them."""

from collections.abc import Callable, Iterator
from functools import partial

from foldcheck.campaign.fold_protocol.blame import root_of
from foldcheck.campaign.fold_protocol.breaches import Breach, breach_in, breach_on
from foldcheck.campaign.fold_protocol.subjects import Answer, Runner, Subject
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.strategies.configurations_simpler import simpler_configurations
from foldcheck.text import counted

History = tuple[FoldConfiguration, ...]

# How many cases the engine may run to shrink one history. Counting them makes runs repeat.
_EFFORT = 15_000
_EFFORT_OF_A_COPY = 50
_FEW = 3


def _last_answer(cases: History, runner: Runner) -> Answer:
    return [runner.observe(case) for case in cases][-1]


class Alone(Runner):
    """Each case meets an engine that has run nothing."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self._answers: dict[FoldConfiguration, Answer] = {}

    def observe(self, configuration: FoldConfiguration) -> Answer:
        if configuration not in self._answers:
            job = partial(_last_answer, (configuration,))
            self._answers[configuration] = self.subject.afresh(job)
        return self._answers[configuration]

    def fails(self, configuration: FoldConfiguration) -> bool:
        return _is_finding(breach_in(configuration, self.observe(configuration)))


class After(Runner):
    """Each case meets an engine that has run just `earlier`.

    A case that fails alone too says nothing of the engine's state, and gets no answer.
    """

    def __init__(
        self, alone: Alone, earlier: History, is_late: Callable[[], bool] = lambda: False
    ) -> None:
        self.alone, self.earlier = alone, earlier
        self._is_late, self._effort = is_late, 0

    def observe(self, configuration: FoldConfiguration) -> Answer:
        answer = self._answer(self.earlier, configuration)
        is_wrong = _is_finding(breach_in(configuration, answer))
        return None if is_wrong and self.alone.fails(configuration) else answer

    def fails(self, case: FoldConfiguration) -> bool:
        return _is_finding(breach_in(case, self.observe(case)))

    def breach(self, case: FoldConfiguration) -> Breach | None:
        breach = breach_on(self, case)
        if not breach or not _is_finding(breach):
            return None
        count = counted(len(self.earlier), "earlier case")
        remark = f"this needs the engine's earlier state: it passes alone, and fails after {count}"
        return breach._replace(earlier=self.earlier).noting(remark)

    def shorten(self, case: FoldConfiguration) -> None:
        """Leaves out the earlier cases that `case` fails without."""
        size = len(self.earlier) // 2
        while size:
            start = 0
            while start < len(self.earlier) > size and not self._is_spent():
                if not self._adopt(self.earlier[:start] + self.earlier[start + size :], case):
                    start += size
            size = min(size // 2, len(self.earlier) // 2) or int(size > 1)

    def plainest(self, breach: Breach) -> Breach:
        """Shrinks both the case and those before it."""
        case = root_of(self, breach, self._is_spent).configuration
        self.shorten(case)
        met = {self.earlier}
        while len(self.earlier) <= _FEW and any(
            history not in met and not self._is_spent() and self._adopt(history, case)
            for history in _simpler(self.earlier)
        ):
            met.add(self.earlier)
        return self.breach(case) or breach

    def _adopt(self, earlier: History, case: FoldConfiguration) -> bool:
        if still_fails := _is_finding(breach_in(case, self._answer(earlier, case))):
            self.earlier = earlier
        return still_fails

    def _answer(self, earlier: History, case: FoldConfiguration) -> Answer:
        self._effort += len(earlier) + _EFFORT_OF_A_COPY
        return self.alone.subject.afresh(partial(_last_answer, (*earlier, case)))

    def _is_spent(self) -> bool:
        return self._effort > _EFFORT or self._is_late()


def _is_finding(breach: Breach | None) -> bool:
    return breach is not None and breach.failure.verdict.is_finding


def _simpler(history: History) -> Iterator[History]:
    for n, case in enumerate(history):
        for simpler in simpler_configurations(case):
            yield (*history[:n], simpler, *history[n + 1 :])
