"""The ways of following a loop. A pair of functions is judged under one after another."""

from enum import Enum, auto

from foldcheck.limits import MAX_STEPS


class Method(Enum):
    SHORT = auto()
    """Unrolls a few iterations."""
    INDUCTION = auto()
    """Runs one iteration that stands for all."""
    LONG = auto()
    """Unrolls as far as it can afford, and skips to the last iteration."""
    CONCRETE = auto()
    """For concrete arguments."""


_QUICK, _THOROUGH, _FAR = (3, 2, 1), (4, 2, 2, 1), (16, 4, 2, 1)
_LIMITS = {
    (Method.SHORT, False): (200, _QUICK),
    (Method.SHORT, True): (1500, _THOROUGH),
    (Method.INDUCTION, False): (200, _QUICK),
    (Method.INDUCTION, True): (1500, _THOROUGH),
    (Method.LONG, False): (400, _QUICK),
    (Method.LONG, True): (20_000, _FAR),
    (Method.CONCRETE, True): (MAX_STEPS // 2, _FAR),
}


class LoopPlan:
    """How one attempt treats loops, and whether that fell short.

    Iterations that are sure to run are followed until a run has taken `steps` steps. Of those that
    depend on the input, `open_iterations` says how many are followed, by depth of nesting.
    """

    def __init__(self, method: Method = Method.SHORT, thorough: bool = True) -> None:
        self.method = method
        self.steps, self.open_iterations = _LIMITS[method, thorough]
        self.was_cut = False
        self.counted_loop_was_cut = False
        self.was_summarised = False
