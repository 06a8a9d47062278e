"""The ways of following a loop. A pair of functions is judged under one after another."""

from typing import Literal

from foldcheck.limits import MAX_STEPS

Method = Literal["short", "induction", "long", "run"]

_LIMITS: dict[tuple[Method, bool], tuple[int, tuple[int, ...]]] = {
    ("short", False): (200, (3, 2, 1)),
    ("short", True): (1500, (4, 2, 2, 1)),
    ("induction", False): (200, (3, 2, 1)),
    ("induction", True): (1500, (4, 2, 2, 1)),
    ("long", False): (400, (3, 2, 1)),
    ("long", True): (20_000, (16, 4, 2, 1)),
    ("run", True): (MAX_STEPS // 2, (16, 4, 2, 1)),
}


class LoopPlan:
    """How one attempt treats loops, and what it learns about them.

    `short` unrolls a few trips. `induction` runs one trip that stands for all. `long` unrolls as
    far as it can afford, and leaps over the rest. `run` is for concrete arguments.

    Trips that are sure to be taken are followed until a run has taken `steps` steps. Of those that
    depend on the input, `open_trips` says how many are followed, by depth of nesting.
    """

    def __init__(self, method: Method = "short", thorough: bool = True) -> None:
        self.method = method
        self.steps, self.open_trips = _LIMITS[method, thorough]
        self.was_cut = False
        self.counted_loop_was_cut = False
        self.summarised: str | None = None
        """A loop was entered in any state, so a difference that is found may be no real one."""
        self.only_refutes = False
        """The input was allowed more than it can do, so finding no difference shows nothing."""
